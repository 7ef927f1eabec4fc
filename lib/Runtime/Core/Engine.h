// The interface between a rank and the hardware that it runs on. Cpu/ and Cuda/
// each implement it.

#pragma once

#include "KernelTable.h"
#include "ResultScanner.h"
#include "Workers.h"
#include "dagplan/Runtime/Core/Job.h"

#include <functional>

namespace dagplan::runtime {

/// Holds the buffers of one rank and runs its actions. The buffers of states
/// trade addresses after each step, so a buffer is named together with a step.
class Engine {
public:
  enum class Progress : uint8_t { WaitsForMessage, Advanced, Finished };

  virtual ~Engine() = default;

  /// Whether kernels can use the buffer in the caller's memory.
  virtual bool isMovable(format::BufferId id) const { return false; }
  /// Puts a movable buffer at `data`, or back in the rank's memory if null.
  virtual void move(format::BufferId id, char *data) {}

  /// These four access inputs and outputs between steps. A pointer is valid
  /// until the next step, which sees what was written through `edit`.
  virtual void write(format::BufferId id, int64_t step, int64_t offset,
                     std::span<const char> bytes) = 0;
  virtual void read(format::BufferId id, int64_t step, int64_t offset,
                    std::span<char> bytes) = 0;
  virtual const char *view(format::BufferId id, int64_t step) = 0;
  virtual char *edit(format::BufferId id, int64_t step) = 0;
  /// Reads a whole buffer at the end of a step, when the workers can help.
  virtual void deliver(format::BufferId id, int64_t step,
                       std::span<char> bytes) {
    read(id, step, 0, bytes);
  }
  /// Keeps the value of each state, for when the step counter changes by
  /// `steps` without a step.
  virtual void skipSteps(int64_t steps) = 0;

  /// These serve Rank's functions for arrays on GPUs. The first three throw on
  /// a CPU.
  virtual std::shared_ptr<gpu::GpuBuffer> place(format::BufferId id,
                                                const ArrayView &array);
  virtual void lend(format::BufferId id, int64_t step,
                    const std::shared_ptr<gpu::GpuBuffer> &array);
  virtual std::shared_ptr<gpu::GpuBuffer> share(format::BufferId id,
                                                int64_t step);
  virtual void releaseArrays() {}

  /// Whether the next step may end while its last work is only queued.
  bool mayReturnEarly = false;
  /// Waits for such a step, if the measurements lack its times.
  virtual void finishQueuedStep() {}

  virtual void beginStep(int64_t step) = 0;
  /// Runs actions until the step ends or one must wait.
  virtual Progress advance(int64_t step, RankObserver *observer) = 0;
  /// Describes the message for which `advance` last returned WaitsForMessage.
  virtual std::string describeWait() const = 0;

  /// Only the engines of a job with a check have a scanner.
  virtual ResultScanner &scanner() = 0;

  /// Returns the time of each action, divided by `steps`.
  virtual std::vector<ActionProfile> profile(int64_t steps) const = 0;
  virtual const Traffic &traffic() const = 0;
  virtual Peaks measurePeaks() const = 0;
  virtual std::vector<GpuInfo> gpus() const { return {}; }
};

/// What a job provides to the engine of each rank. The engine may keep
/// references to all but the folder and the options.
struct EngineContext {
  const format::PlanFolder &folder;
  const KernelTable &kernels;
  Workers &workers;
  Transport &transport;
  const JobOptions &options;
  /// Whether the rank uses the workers' arena instead of one of its own.
  bool borrowsArena;
};

using EngineFactory = std::function<std::unique_ptr<Engine>(
    const format::RankPlan &, const EngineContext &)>;

/// Cpu/ defines these two. The second returns a lower bound on the bytes that a
/// rank's engine takes.
std::unique_ptr<Engine> makeCpuEngine(const format::RankPlan &plan,
                                      const EngineContext &context);
int64_t minCpuEngineBytes(const format::RankPlan &plan, bool sharesMemory);

/// Cuda/ defines this. The factory assigns `gpus` to its engines in turn,
/// skipping the first `gpusTaken`, and must outlive those engines.
EngineFactory makeCudaEngineFactory(std::vector<int> gpus, int64_t gpusTaken);

/// Returns the input buffer and the output buffer of each state.
std::vector<std::pair<format::BufferId, format::BufferId>>
statePairs(const format::RankPlan &plan);

/// Returns the profile of each action, given its total time over `steps` steps.
/// Each launch is given the whole time of its group.
std::vector<ActionProfile> profileActions(const format::RankPlan &plan,
                                          const KernelTable &kernels,
                                          std::span<const double> seconds,
                                          int64_t steps);

} // namespace dagplan::runtime
