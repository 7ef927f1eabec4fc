// Lowers and captures each segment of a schedule, with timers around the tasks
// that are measured.

#include "GpuProgram.h"

#include <algorithm>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {

GpuProgram::GpuProgram(LoweringContext context, const GpuSchedule &schedule,
                       const JobOptions &options)
    : signals(context.plan.messages.size()),
      arrivals(context.plan.messages.size()) {
  context.signals = signals;
  for (const auto &[action, work] : schedule.tasks) {
    const auto *start = std::get_if<StartMessage>(&work);
    if (start && start->isSignalled)
      signals[start->message] = cuda::makeEvent(*context.grid.front());
    if (const auto *await = std::get_if<AwaitMessage>(&work))
      addArrival(context, action, *await);
  }
  for (const Segment &segment : schedule.segments)
    addSegment(context, segment, options);
}

GpuProgram::Timer GpuProgram::timerFor(const RankPlan &plan,
                                       const DeviceTask &task) {
  Timer timer{task.action};
  auto count = [&](Traffic::Amount Traffic::*kind, BufferId id) {
    timer.kind = kind;
    timer.bytes.push_back(byteSize(plan.buffers[id]));
  };
  bool isGroup = !plan.actions.empty() &&
                 std::holds_alternative<Group>(plan.actions[task.action]);
  if (const auto *download = std::get_if<Download>(&task.work);
      download && !isGroup)
    for (const Copy &copy : download->copies)
      count(&Traffic::downloaded, copy.to);
  if (const auto *conversion = std::get_if<Conversion>(&task.work)) {
    if (conversion->fromLayout != conversion->toLayout)
      count(&Traffic::converted, conversion->to);
    else if (std::holds_alternative<Wait>(plan.actions[task.action]))
      count(&Traffic::copied, conversion->to);
  }
  return timer;
}

void GpuProgram::addSegment(const LoweringContext &context,
                            const Segment &segment, const JobOptions &options) {
  std::vector<std::vector<Work>> byParity(context.memory.alternates() ? 2 : 1);
  for (const DeviceTask &task : segment) {
    Timer timer = timerFor(context.plan, task);
    bool profiles = options.profile && !context.plan.actions.empty();
    for (int parity = 0; parity < std::ssize(byParity); ++parity) {
      Work &work = byParity[parity].emplace_back(lower(context, task, parity));
      // Pretend that all tasks write one byte. They then run one at a time, and
      // their times do not overlap.
      if (profiles)
        work.writes.push_back({0, 1});
      if (!profiles && !timer.kind)
        continue;
      for (size_t k = 0; auto &[device, operations] : work.byDevice) {
        if (parity == 0)
          timer.stopwatches.emplace_back(*context.grid[device]);
        timer.stopwatches[k++].surround(operations, cuda::eventRecordExternal);
      }
    }
    if (!timer.stopwatches.empty())
      timers.push_back(std::move(timer));
  }
  graphs.emplace_back();
  for (const std::vector<Work> &works : byParity)
    graphs.back().emplace_back(context.grid, works, options.gpuStreams);
}

void GpuProgram::addArrival(const LoweringContext &context, size_t action,
                            const AwaitMessage &await) {
  if (await.uploads.empty())
    return;
  Timer &timer = timers.emplace_back(action);
  timer.kind = &Traffic::uploaded;
  Arrival &arrival = arrivals[await.message];
  for (BufferId id : await.uploads) {
    // A staging buffer lies in the arena, so its address is the same in all
    // steps.
    Work work = lower(context, {action, Upload{id}}, 0);
    arrival.operations.push_back(work.byDevice.begin()->second.front());
    timer.bytes.push_back(byteSize(context.plan.buffers[id]));
  }
  Stopwatch &stopwatch = timer.stopwatches.emplace_back(*context.grid.front());
  stopwatch.surround(arrival.operations, 0);
  arrival.end = stopwatch.end();
}

cuda::EventHandle GpuProgram::upload(int64_t message,
                                     cuda::StreamHandle stream) const {
  for (const Operation &operation : arrivals[message].operations)
    operation(stream);
  return arrivals[message].end;
}

void GpuProgram::addTimes(Traffic &traffic,
                          std::span<double> actionSeconds) const {
  for (const Timer &timer : timers) {
    double seconds = 0;
    for (const Stopwatch &stopwatch : timer.stopwatches)
      seconds = std::max(seconds, stopwatch.seconds());
    if (!actionSeconds.empty())
      actionSeconds[timer.action] += seconds;
    for (int64_t bytes : timer.bytes)
      (traffic.*timer.kind)
          .add(bytes, seconds / static_cast<double>(timer.bytes.size()));
  }
}

} // namespace dagplan::runtime::gpu
