#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Core/Profile.h"
#include "dagplan/Runtime/Core/RankObserver.h"

namespace dagplan::runtime {

/// Holds the buffers of one rank and does its actions, on the processor or on
/// GPUs. A buffer is named with the step whose addresses are meant.
class Engine {
public:
  enum class Progress : uint8_t { WaitsForMessage, Moved, Finished };

  virtual ~Engine() = default;

  /// Whether kernels can use the buffer in the caller's memory.
  virtual bool isMovable(format::BufferId id) const { return false; }
  /// Puts a movable buffer at `data`, or back in the rank's memory if null.
  virtual void move(format::BufferId id, char *data) {}

  /// These four are for inputs and outputs, between steps. A view lasts until
  /// the next step, which sees what was written to an edited one.
  virtual void write(format::BufferId id, int64_t step, int64_t offset,
                     std::span<const char> bytes) = 0;
  virtual void read(format::BufferId id, int64_t step, int64_t offset,
                    std::span<char> bytes) = 0;
  virtual const char *view(format::BufferId id, int64_t step) = 0;
  virtual char *edit(format::BufferId id, int64_t step) = 0;
  /// A `read` of all of it, at the end of a step.
  virtual void deliver(format::BufferId id, int64_t step,
                       std::span<char> bytes) {
    read(id, step, 0, bytes);
  }
  /// Makes odd steps find the states where even ones did.
  virtual void flipStates() = 0;

  virtual void beginStep(int64_t step) = 0;
  /// Does actions until the step ends or one must wait.
  virtual Progress advance(int64_t step, RankObserver *observer) = 0;
  /// Of an engine that waits for a message.
  virtual std::string describeWait() const = 0;

  /// With the mean times of `steps` steps.
  virtual std::vector<ActionProfile> profile(int64_t steps) const = 0;
  virtual const Traffic &traffic() const = 0;
  virtual Peaks measurePeaks() const = 0;
  virtual std::vector<GpuInfo> gpus() const { return {}; }
};

} // namespace dagplan::runtime
