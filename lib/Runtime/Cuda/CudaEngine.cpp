// Runs a rank on GPUs. The host's part of a step is to launch CUDA graphs, pass
// messages and report failures.

#include "GpuPeaks.h"
#include "GpuPorts.h"
#include "GpuProgram.h"
#include "GpuScanner.h"
#include "Runtime/Core/Engine.h"
#include "Runtime/Core/RankMessages.h"
#include "Runtime/Core/UpdateGeometry.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <utility>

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

bool hasHappened(Fault &fault) {
  return std::atomic_ref(fault.happened).load() != 0;
}

class CudaEngine final : public Engine {
public:
  CudaEngine(const RankPlan &plan, const EngineContext &context,
             GpuPool &gpuPool)
      : plan(plan), kernels(context.kernels), workers(context.workers),
        grid(gpuPool.assign(*context.folder.header().gpu)),
        schedule(scheduleRank(context.folder.header(), plan)),
        queue(GpuQueue::of(grid.front()->ordinal())), stream(queue->stream()),
        uploads(cuda::makeStream(*grid.front())),
        stepEnd(cuda::makeEvent(*grid.front())),
        memory(context.folder, plan, grid, schedule, *queue,
               context.options.sharesMemory),
        ports(plan, memory, queue),
        program({context.folder, plan, grid, gpuPool, memory}, schedule,
                context.options),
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
      resultScanner =
          std::make_unique<GpuScanner>(plan, memory, *grid.front(), gpuPool,
                                       stream, flips, context.options.check);
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
  ~CudaEngine() override {
    // A step that was only queued, or that failed, may still use the memory.
    for (cuda::StreamHandle busy : {uploads.get(), stream})
      cuda::finishQuietly(*grid.front(), busy);
    if (outcome && !cuda::isForked())
      queue->resolve(outcome);
  }

  void write(BufferId id, int64_t step, int64_t offset,
             std::span<const char> bytes) override {
    if (!schedule.startsOnHost[id])
      return ports.write(id, step ^ flips, offset, bytes);
    finishQueuedStep();
    std::ranges::copy(bytes, memory.mirror(id) + offset);
  }
  void read(BufferId id, int64_t step, int64_t offset,
            std::span<char> bytes) override {
    ports.read(id, step ^ flips, offset, bytes);
  }
  const char *view(BufferId id, int64_t step) override {
    return ports.view(id, step ^ flips, false);
  }
  char *edit(BufferId id, int64_t step) override {
    return ports.view(id, step ^ flips, true);
  }
  void skipSteps(int64_t steps) override { flips ^= steps & 1; }

  std::shared_ptr<GpuBuffer> place(BufferId id,
                                   const ArrayView &array) override {
    return ports.place(id, array);
  }
  void lend(BufferId id, int64_t step,
            const std::shared_ptr<GpuBuffer> &array) override {
    ports.lend(id, step ^ flips, array);
  }
  std::shared_ptr<GpuBuffer> share(BufferId id, int64_t step) override {
    return ports.share(id, step ^ flips);
  }
  void releaseArrays() override { ports.releaseArrays(); }

  void finishQueuedStep() override {
    // A forked child must fail here, before it touches pinned memory.
    if (!isQueued && !cuda::isForked())
      return;
    cuda::Current current(*grid.front());
    driver().eventSynchronize(stepEnd.get());
    isQueued = false;
    if (outcome)
      queue->resolve(std::exchange(outcome, nullptr));
    addTimes();
  }

  void beginStep(int64_t step) override {
    // If the last step failed, finish its work and forget its faults.
    if (nextTask < schedule.tasks.size()) {
      cuda::Current current(*grid.front());
      driver().streamSynchronize(stream);
      std::ranges::fill(memory.faults(), Fault{});
    }
    finishQueuedStep();
    ports.beforeStep();
    // No value of a failed step may reach the host or another rank.
    if (mustWait() || !plan.messages.empty() || !hostArguments.empty())
      queue->confirm(ports.outcomes);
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
    if (!isQueued)
      addTimes();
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
  /// A profile and a check both need the end of each step.
  bool mustWait() const { return !mayReturnEarly || profiles || resultScanner; }

  void addTimes() {
    program.addTimes(messages.traffic(),
                     profiles ? actionSeconds : std::span<double>());
  }

  /// Ends a step whose last work is queued. A rank has one set of mirrors,
  /// faults and timers, so if it has any, its next step must wait for this one.
  void leaveQueued() {
    assert(pendingSends.empty() && "a step awaits all its messages");
    if (!memory.hasPinnedMemory() && !program.hasTimers())
      return;
    driver().eventRecord(stepEnd.get(), stream, 0);
    isQueued = true;
    if (memory.faults().empty())
      return;
    outcome = queue->expect([this, step = thisStep] {
      try {
        throwFirstFault(nullptr);
        return std::string();
      } catch (const Error &error) {
        std::ranges::fill(memory.faults(), Fault{});
        return concat(error.what(), " (rank ", plan.rank, ", step ", step, ")");
      }
    });
    ports.outcomes.push_back(outcome);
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
    Block arena = memory.borrowArena();
    program.graph(launch.segment, thisStep ^ flips).launch(*queue);
    return true;
  }

  bool run(const Drain &) {
    if (!mustWait() && nextTask + 1 == schedule.tasks.size()) {
      leaveQueued();
      return true;
    }
    if (observer)
      observer->onDeviceWait();
    // A rank with messages must not block, because they move only while they
    // are polled.
    if (plan.messages.empty())
      driver().streamSynchronize(stream);
    else if (!isDone(driver().streamQuery, stream))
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
      driver().streamWaitEvent(stream, end, 0);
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
    if (std::ranges::none_of(memory.faults(), hasHappened))
      return;
    // An earlier action may still be running on another stream, and fail too.
    driver().streamSynchronize(stream);
    throwFirstFault(observer);
  }

  void throwFirstFault(RankObserver *watcher) const {
    std::span<Fault> faults = memory.faults();
    size_t action = std::ranges::find_if(faults, hasHappened) - faults.begin();
    if (action == faults.size())
      return;
    if (watcher)
      watcher->onAction(thisStep, action);
    if (const auto *update = std::get_if<Update>(&plan.actions[action]))
      UpdateGeometry(plan, *update).refuse(faults[action].value);
    fail(std::get<Check>(plan.actions[action]).message);
  }

  const RankPlan &plan;
  const KernelTable &kernels;
  const Workers &workers;
  Grid grid;
  GpuSchedule schedule;
  std::shared_ptr<GpuQueue> queue;
  cuda::StreamHandle stream;
  cuda::Stream uploads;
  cuda::Event stepEnd;
  GpuMemory memory;
  GpuPorts ports;
  GpuProgram program;
  RankMessages messages;
  std::unique_ptr<GpuScanner> resultScanner;
  std::map<const Group *, std::vector<uint64_t>> hostArguments;
  std::vector<int64_t *> stepNumbers;
  bool profiles;
  std::vector<double> actionSeconds;
  /// This is 1 if `skipSteps` has swapped the roles of even and odd steps.
  int64_t flips = 0;

  int64_t thisStep = 0;
  /// Between steps this is the number of tasks, unless the last step failed.
  size_t nextTask = schedule.tasks.size();
  /// The sends that will start once the GPU signals that their data is staged.
  std::vector<int64_t> pendingSends;
  RankObserver *observer = nullptr;
  /// Whether the last step may still be using the rank's pinned memory or
  /// timers. It has an `outcome` if it can fail.
  bool isQueued = false;
  std::shared_ptr<Outcome> outcome;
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
