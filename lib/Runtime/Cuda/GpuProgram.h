// The GPUs' side of a rank's step, prepared at load time: its CUDA graphs,
// uploads, events and timers.

#pragma once

#include "GraphCapture.h"
#include "Stopwatch.h"
#include "TaskLowering.h"
#include "dagplan/Runtime/Core/Job.h"

namespace dagplan::runtime::gpu {

class GpuProgram {
public:
  GpuProgram(LoweringContext context, const GpuSchedule &schedule,
             const JobOptions &options);

  CapturedGraph &graph(size_t segment, int64_t step) {
    return graphs[segment][step & (graphs[segment].size() - 1)];
  }
  cuda::EventHandle signal(int64_t message) const {
    return signals[message].get();
  }
  /// Puts the uploads of a message that has arrived on `stream`, and returns
  /// the event that follows them, or null if it has none.
  cuda::EventHandle upload(int64_t message, cuda::StreamHandle stream) const;

  bool hasTimers() const { return !timers.empty(); }
  /// Adds the last step's transfer times to `traffic`, and its action times to
  /// `actionSeconds` unless that is empty.
  void addTimes(Traffic &traffic, std::span<double> actionSeconds) const;

private:
  /// Times one task, with a stopwatch on each device that takes part.
  struct Timer {
    size_t action;
    std::vector<Stopwatch> stopwatches;
    /// The kind of traffic that the task counts as, if any, and the bytes of
    /// each of its arrays.
    Traffic::Amount Traffic::*kind = nullptr;
    std::vector<int64_t> bytes;
  };
  /// The uploads that follow the arrival of one message.
  struct Arrival {
    std::vector<Operation> operations;
    cuda::EventHandle end = nullptr;
  };

  static Timer timerFor(const format::RankPlan &plan, const DeviceTask &task);
  void addSegment(const LoweringContext &context, const Segment &segment,
                  const JobOptions &options);
  void addArrival(const LoweringContext &context, size_t action,
                  const AwaitMessage &await);

  std::vector<cuda::Event> signals;
  std::vector<Timer> timers;
  /// Like `signals`, this has one entry for each message.
  std::vector<Arrival> arrivals;
  /// Each segment has one graph for all steps, or one for even and one for odd
  /// steps.
  std::vector<std::vector<CapturedGraph>> graphs;
};

} // namespace dagplan::runtime::gpu
