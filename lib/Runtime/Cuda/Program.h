#pragma once

#include "Lowering.h"
#include "Stopwatch.h"
#include "dagplan/Runtime/Core/Job.h"

namespace dagplan::runtime::gpu {

/// The device's side of a rank's step, ready to launch.
class Program {
public:
  Program(LoweringContext context, const Schedule &schedule,
          const JobOptions &options);

  cuda::ExecutableHandle graph(size_t part, int64_t step) const {
    return graphs[part][step & (graphs[part].size() - 1)].get();
  }
  cuda::EventHandle signal(int64_t message) const {
    return signals[message].get();
  }
  /// Puts the uploads of a message that has arrived on `stream`, and returns
  /// the event that follows them, or null if it has none.
  cuda::EventHandle upload(int64_t message, cuda::StreamHandle stream) const;

  /// After a step: adds the times of the transfers and, when profiling, of all
  /// actions.
  void addTimes(Traffic &traffic, std::span<double> actionSeconds) const;

private:
  /// Of one task, on each device that takes part.
  struct Timer {
    size_t action;
    std::vector<Stopwatch> stopwatches;
    /// What it counts as, and the bytes of each of its arrays.
    Traffic::Amount Traffic::*kind = nullptr;
    std::vector<int64_t> bytes;
  };
  struct Arrival {
    std::vector<Operation> operations;
    cuda::EventHandle end = nullptr;
  };

  static Timer timerFor(const format::RankPlan &plan, const DeviceTask &task);
  void addPart(const LoweringContext &context, const Part &part,
               const JobOptions &options);
  void addArrival(const LoweringContext &context, size_t action,
                  const AwaitMessage &await);

  std::vector<cuda::Event> signals;
  std::vector<Timer> timers;
  /// By message.
  std::vector<Arrival> arrivals;
  /// By part: one for all steps, or one for even and one for odd steps.
  std::vector<std::vector<cuda::Executable>> graphs;
};

} // namespace dagplan::runtime::gpu
