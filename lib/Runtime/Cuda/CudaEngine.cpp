// Runs a rank on GPUs. The host's part of a step is to launch CUDA graphs, pass
// messages and report failures.

#include "GpuPeaks.h"
#include "GpuProgram.h"
#include "GpuScanner.h"
#include "HostCopies.h"
#include "Runtime/Core/Engine.h"
#include "Runtime/Core/RankMessages.h"
#include "Runtime/Core/UpdateGeometry.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <atomic>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace gpu {
namespace {

using cuda::driver;

/// Whether a stream or an event has finished its work. Throws if the query
/// fails.
template <typename Handle>
bool isDone(const cuda::Call<Handle> &query, Handle handle) {
  cuda::Status status = query.unchecked(handle);
  if (status != cuda::Status::NotReady)
    query.check(status);
  return status == cuda::Status::Success;
}

class CudaEngine final : public Engine {
public:
  CudaEngine(const RankPlan &plan, const EngineContext &context,
             GpuPool &gpuPool)
      : plan(plan), kernels(context.kernels), workers(context.workers),
        grid(gpuPool.assign(*context.folder.header().gpu)),
        schedule(scheduleRank(context.folder.header(), plan)),
        stream(cuda::makeStream(*grid.front())),
        uploads(cuda::makeStream(*grid.front())),
        memory(context.folder, plan, grid, schedule.mirrored, stream.get()),
        copies(memory), program({context.folder, plan, grid, gpuPool, memory},
                                schedule, context.options),
        messages(plan, context.transport,
                 [&](BufferId id) { return memory.mirror(id); }),
        profiles(context.options.profile), actionSeconds(plan.actions.size()) {
    for (BufferId id = 0; id < std::ssize(plan.buffers); ++id)
      if (plan.buffers[id].space == Space::Step)
        stepNumbers.push_back(reinterpret_cast<int64_t *>(memory.mirror(id)));
    pendingSends.reserve(plan.messages.size());
    for (const HostTask &task : schedule.tasks)
      if (const auto *run = std::get_if<RunOnHost>(&task.work))
        hostArguments[run->group] = argumentsOf(run->group->launches.front());
    if (context.options.check != CheckMode::None)
      resultScanner = std::make_unique<GpuScanner>(plan, memory, *grid.front(),
                                                   gpuPool, stream.get(), flips,
                                                   context.options.check);
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
  ~CudaEngine() override {
    // A step that failed may have left work that uses the memory.
    for (cuda::StreamHandle busy : {uploads.get(), stream.get()})
      driver().streamSynchronize.unchecked(busy);
  }

  void write(BufferId id, int64_t step, int64_t offset,
             std::span<const char> bytes) override {
    if (schedule.startsOnHost[id])
      std::ranges::copy(bytes, memory.mirror(id) + offset);
    else
      copies.write(rangeOf(id, step), offset, bytes);
  }
  void read(BufferId id, int64_t step, int64_t offset,
            std::span<char> bytes) override {
    copies.read(rangeOf(id, step), offset, bytes);
  }
  const char *view(BufferId id, int64_t step) override {
    return copies.view(rangeOf(id, step), false);
  }
  char *edit(BufferId id, int64_t step) override {
    return copies.view(rangeOf(id, step), true);
  }
  void flipStates() override { flips ^= 1; }

  void beginStep(int64_t step) override {
    // If the last step failed, finish its work and forget its faults.
    if (nextTask < schedule.tasks.size()) {
      cuda::Current current(*grid.front());
      driver().streamSynchronize(stream.get());
      std::ranges::fill(memory.faults(), Fault{});
    }
    copies.beforeStep();
    if (resultScanner)
      resultScanner->beforeStep(step);
    for (int64_t *number : stepNumbers)
      *number = step;
    nextTask = 0;
  }

  Progress advance(int64_t step, RankObserver *given) override {
    cuda::Current current(*grid.front());
    observer = plan.actions.empty() ? nullptr : given;
    thisStep = step;
    size_t first = nextTask;
    for (; nextTask < schedule.tasks.size(); ++nextTask) {
      const auto &[action, work] = schedule.tasks[nextTask];
      sendWhatIsStaged();
      if (observer)
        observer->onAction(step, action);
      if (std::visit([&](const auto &task) { return run(task); }, work))
        continue;
      bool waitsForGpu =
          !pendingSends.empty() || std::holds_alternative<Drain>(work);
      if (waitsForGpu && observer)
        observer->onDeviceWait();
      return waitsForGpu || nextTask > first ? Progress::Advanced
                                             : Progress::WaitsForMessage;
    }
    program.addTimes(messages.traffic(),
                     profiles ? actionSeconds : std::span<double>());
    return Progress::Finished;
  }

  std::string describeWait() const override {
    return messages.describeWait(
        std::get<AwaitMessage>(schedule.tasks[nextTask].work).message);
  }

  ResultScanner &scanner() override { return *resultScanner; }

  std::vector<ActionProfile> profile(int64_t steps) const override {
    return profileActions(plan, kernels, actionSeconds, steps);
  }

  const Traffic &traffic() const override { return messages.traffic(); }
  Peaks measurePeaks() const override { return measureGpuPeaks(grid); }
  std::vector<GpuInfo> gpus() const override {
    std::vector<GpuInfo> list;
    for (const cuda::Gpu *gpu : grid)
      list.push_back({gpu->ordinal(), gpu->name()});
    return list;
  }

private:
  Range rangeOf(BufferId id, int64_t step) const {
    return {memory.address(id, step ^ flips), byteSize(plan.buffers[id])};
  }

  std::vector<uint64_t> argumentsOf(const Launch &launch) const {
    std::vector<uint64_t> words;
    for (const std::vector<BufferId> *list : {&launch.reads, &launch.writes})
      for (BufferId id : *list)
        words.push_back(cuda::addressOf(memory.mirror(id)));
    words.insert(words.end(), launch.parameters.begin(),
                 launch.parameters.end());
    return words;
  }

  /// Each `run` returns false if its task must wait, and is then called again.
  bool run(const LaunchSegment &launch) {
    driver().graphLaunch(program.graph(launch.segment, thisStep ^ flips),
                         stream.get());
    return true;
  }

  bool run(const Drain &) {
    if (observer)
      observer->onDeviceWait();
    // A rank with messages must not block, because they move only while they
    // are polled.
    if (plan.messages.empty())
      driver().streamSynchronize(stream.get());
    else if (!isDone(driver().streamQuery, stream.get()))
      return false;
    reportFaults();
    sendWhatIsStaged();
    return pendingSends.empty();
  }

  bool run(const RunOnHost &task) {
    Clock::time_point start = Clock::now();
    kernels.function(task.group->launches.front().kernel)(
        hostArguments.at(task.group).data(), workers.scratch(0), 0);
    if (profiles)
      actionSeconds[schedule.tasks[nextTask].action] += secondsSince(start);
    return true;
  }

  bool run(const StartMessage &start) {
    if (start.isSignalled)
      pendingSends.push_back(start.message);
    else
      messages.start(start.message);
    return true;
  }

  bool run(const AwaitMessage &await) {
    if (std::ranges::count(pendingSends, await.message) > 0 ||
        !messages.finish(await.message))
      return false;
    if (cuda::EventHandle end = program.upload(await.message, uploads.get()))
      driver().streamWaitEvent(stream.get(), end, 0);
    return true;
  }

  void sendWhatIsStaged() {
    std::erase_if(pendingSends, [&](int64_t message) {
      if (!isDone(driver().eventQuery, program.signal(message)))
        return false;
      reportFaults();
      messages.start(message);
      return true;
    });
  }

  /// Throws the Error of the first check or update that failed on a GPU. The
  /// GPU has run on since then, which does no harm: kernels clamp their
  /// indices, and updates skip rows that do not fit.
  void reportFaults() {
    std::span<Fault> faults = memory.faults();
    auto happened = [](Fault &fault) {
      return std::atomic_ref(fault.happened).load() != 0;
    };
    if (std::ranges::none_of(faults, happened))
      return;
    // An earlier action may still be running on another stream, and fail too.
    driver().streamSynchronize(stream.get());
    size_t action = std::ranges::find_if(faults, happened) - faults.begin();
    if (observer)
      observer->onAction(thisStep, action);
    if (const auto *update = std::get_if<Update>(&plan.actions[action]))
      UpdateGeometry(plan, *update).refuse(faults[action].value);
    fail(std::get<Check>(plan.actions[action]).message);
  }

  const RankPlan &plan;
  const KernelTable &kernels;
  const Workers &workers;
  Grid grid;
  GpuSchedule schedule;
  cuda::Stream stream, uploads;
  GpuMemory memory;
  HostCopies copies;
  GpuProgram program;
  RankMessages messages;
  std::unique_ptr<GpuScanner> resultScanner;
  std::map<const Group *, std::vector<uint64_t>> hostArguments;
  std::vector<int64_t *> stepNumbers;
  bool profiles;
  std::vector<double> actionSeconds;
  /// This is 1 if `flipStates` has swapped the roles of even and odd steps.
  int64_t flips = 0;

  int64_t thisStep = 0;
  /// Between steps this is the number of tasks, unless the last step failed.
  size_t nextTask = schedule.tasks.size();
  /// The sends that will start once the GPU signals that their data is staged.
  std::vector<int64_t> pendingSends;
  RankObserver *observer = nullptr;
};

} // namespace

} // namespace gpu

EngineFactory makeCudaEngineFactory(std::vector<int> gpus, int64_t gpusTaken) {
  return [pool = std::make_shared<gpu::GpuPool>(std::move(gpus), gpusTaken)](
             const RankPlan &plan, const EngineContext &context) {
    return std::make_unique<gpu::CudaEngine>(plan, context, *pool);
  };
}

} // namespace dagplan::runtime
