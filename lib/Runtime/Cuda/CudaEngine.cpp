#include "CudaEngine.h"

#include "HostCopies.h"
#include "Peaks.h"
#include "Program.h"
#include "Runtime/Core/UpdateGeometry.h"
#include "Runtime/Transport/Mailbox.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <atomic>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {
namespace {

using cuda::driver;

/// Whether a query finds the work done. Any other answer is a fault.
template <typename Handle>
bool isDone(const cuda::Call<Handle> &query, Handle handle) {
  cuda::Status status = query.unchecked(handle);
  if (status != cuda::Status::NotReady)
    query.check(status);
  return status == cuda::Status::Success;
}

class CudaEngine final : public Engine {
public:
  CudaEngine(const RankPlan &plan, const EngineParts &parts, Devices &devices)
      : plan(plan), kernels(parts.kernels), team(parts.team),
        grid(devices.deal(*parts.folder.header().cuda)),
        schedule(scheduleRank(parts.folder.header(), plan)),
        stream(cuda::makeStream(*grid.front())),
        uploads(cuda::makeStream(*grid.front())),
        memory(parts.folder, plan, grid, schedule.mirrored, stream.get()),
        copies(memory), program({parts.folder, plan, grid, devices, memory},
                                schedule, parts.options),
        mailbox(plan, parts.transport,
                [&](BufferId id) { return memory.mirror(id); }),
        actionSeconds(parts.options.profile ? plan.actions.size() : 0) {
    for (BufferId id = 0; id < std::ssize(plan.buffers); ++id)
      if (plan.buffers[id].space == Space::Step)
        stepNumbers.push_back(reinterpret_cast<int64_t *>(memory.mirror(id)));
    leaving.reserve(plan.messages.size());
    for (const HostTask &task : schedule.tasks)
      if (const auto *run = std::get_if<RunOnHost>(&task.work))
        hostArguments[run->group] = argumentsOf(run->group->launches.front());
  }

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
    if (nextTask < schedule.tasks.size()) {
      cuda::Current current(*grid.front());
      driver().streamSynchronize(stream.get());
      std::ranges::fill(memory.faults(), Fault{});
    }
    copies.beforeStep();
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
          !leaving.empty() || std::holds_alternative<Drain>(work);
      if (waitsForGpu && observer)
        observer->onDeviceWait();
      return waitsForGpu || nextTask > first ? Progress::Moved
                                             : Progress::WaitsForMessage;
    }
    program.addTimes(mailbox.traffic(), actionSeconds);
    return Progress::Finished;
  }

  std::string describeWait() const override {
    return mailbox.describeWait(
        std::get<AwaitMessage>(schedule.tasks[nextTask].work).message);
  }

  std::vector<ActionProfile> profile(int64_t steps) const override {
    std::vector<ActionProfile> actions;
    for (size_t k = 0; k < plan.actions.size(); ++k) {
      double seconds = actionSeconds.empty()
                           ? 0
                           : actionSeconds[k] / static_cast<double>(steps);
      actions.push_back({std::string(actionName(plan.actions[k])), seconds});
      if (const auto *group = std::get_if<Group>(&plan.actions[k]))
        describe(*group, actions.back());
    }
    return actions;
  }

  const Traffic &traffic() const override { return mailbox.traffic(); }
  Peaks measurePeaks() const override { return gpu::measurePeaks(grid); }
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

  void describe(const Group &group, ActionProfile &profile) const {
    const Launch &launch = group.launches.front();
    profile.tiles = group.tiles;
    profile.flops = group.flops;
    profile.trafficBytes = group.trafficBytes;
    profile.launches = {
        {kernels.symbol(launch.kernel),
         launch.writes.empty() ? "" : plan.buffers[launch.writes[0]].node,
         profile.seconds}};
  }

  /// Each returns false if it must wait, and is then run again.
  bool run(const LaunchPart &launch) {
    driver().graphLaunch(program.graph(launch.part, thisStep ^ flips),
                         stream.get());
    return true;
  }

  bool run(const Drain &) {
    if (observer)
      observer->onDeviceWait();
    // Messages move only while they are polled.
    if (plan.messages.empty())
      driver().streamSynchronize(stream.get());
    else if (!isDone(driver().streamQuery, stream.get()))
      return false;
    reportFaults();
    sendWhatIsStaged();
    return leaving.empty();
  }

  bool run(const RunOnHost &task) {
    Clock::time_point start = Clock::now();
    kernels.function(task.group->launches.front().kernel)(
        hostArguments.at(task.group).data(), team.scratch(0), 0);
    if (!actionSeconds.empty())
      actionSeconds[schedule.tasks[nextTask].action] += secondsSince(start);
    return true;
  }

  bool run(const StartMessage &start) {
    if (start.isSignalled)
      leaving.push_back(start.message);
    else
      mailbox.start(start.message);
    return true;
  }

  bool run(const AwaitMessage &await) {
    if (std::ranges::count(leaving, await.message) > 0 ||
        !mailbox.finish(await.message))
      return false;
    if (cuda::EventHandle end = program.upload(await.message, uploads.get()))
      driver().streamWaitEvent(stream.get(), end, 0);
    return true;
  }

  void sendWhatIsStaged() {
    std::erase_if(leaving, [&](int64_t message) {
      if (!isDone(driver().eventQuery, program.signal(message)))
        return false;
      reportFaults();
      mailbox.start(message);
      return true;
    });
  }

  /// Kernels clamp their indices and updates skip what does not fit, so it does
  /// no harm that the GPU has gone on.
  void reportFaults() {
    std::span<Fault> faults = memory.faults();
    auto happened = [](Fault &fault) {
      return std::atomic_ref(fault.happened).load() != 0;
    };
    if (std::ranges::none_of(faults, happened))
      return;
    // An earlier one may be yet to come.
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
  const Team &team;
  Grid grid;
  Schedule schedule;
  cuda::Stream stream, uploads;
  Memory memory;
  HostCopies copies;
  Program program;
  Mailbox mailbox;
  std::map<const Group *, std::vector<uint64_t>> hostArguments;
  std::vector<int64_t *> stepNumbers;
  /// Empty unless profiling.
  std::vector<double> actionSeconds;
  int64_t flips = 0;

  int64_t thisStep = 0;
  /// Short of the end between steps only if the last one failed.
  size_t nextTask = schedule.tasks.size();
  /// The sends that wait for their signals.
  std::vector<int64_t> leaving;
  RankObserver *observer = nullptr;
};

} // namespace

std::unique_ptr<Engine> makeCudaEngine(const RankPlan &plan,
                                       const EngineParts &parts,
                                       Devices &devices) {
  return std::make_unique<CudaEngine>(plan, parts, devices);
}

} // namespace dagplan::runtime::gpu
