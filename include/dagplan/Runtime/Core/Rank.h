// The interface to one rank of a loaded job: its inputs, outputs, states and
// measurements.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Core/Profile.h"
#include "dagplan/Runtime/Core/RankObserver.h"
#include "dagplan/Support/Array.h"

#include <memory>

namespace dagplan::runtime {

namespace gpu {
class GpuBuffer;
}

/// A dense array on GPUs, which never changes. Its copies share the memory.
struct GpuArray {
  DType dtype;
  std::vector<int64_t> shape;
  std::shared_ptr<gpu::GpuBuffer> buffer;
};

/// A dense array in the job's memory, which may be written.
struct StateView {
  DType dtype;
  std::vector<int64_t> shape;
  std::span<char> bytes;
};

class Rank {
public:
  virtual ~Rank() = default;

  virtual const format::RankPlan &plan() const = 0;

  /// Copies `array` for the next step and those after it, or throws an Error if
  /// its name, shape or dtype is wrong. A stream is given whole, and step i of
  /// the job reads its row i. Setting a state overwrites its last output.
  virtual void setInput(const std::string &name, const ArrayView &array) = 0;

  /// Like `setInput` for `plan().inputs[index]`, but each step reads the array
  /// where it is. It needs only its elements' alignment. A state is copied.
  virtual void bindInput(size_t index, const ArrayView &array) = 0;
  /// Makes each step store `plan().outputs[index]` in `bytes`. A null span
  /// removes the binding. A step refuses to run if a bound output overlaps any
  /// other bound array.
  virtual void bindOutput(size_t index, std::span<char> bytes) = 0;

  /// These three throw unless the plan is for GPUs. The first returns a copy of
  /// `array` whose pages lie where the plan wants those of the input.
  virtual GpuArray placeInput(size_t index, const ArrayView &array) = 0;
  /// Like `bindInput`, for an input that is no stream. The array is copied only
  /// if the rank's devices cannot use it where it is.
  virtual void bindGpuInput(size_t index, const GpuArray &array) = 0;
  /// Returns the last step's result, which later steps leave alone.
  virtual GpuArray gpuOutput(size_t index) = 0;
  /// Drops all bindings and results. Only the states keep their values.
  virtual void releaseArrays() = 0;

  /// Returns what the next step will read, with all rows of a stream. The view
  /// is valid until the next step or `setInput`.
  virtual ArrayView input(const std::string &name) const = 0;
  /// Returns the last step's result, valid until the next step or `setInput`.
  virtual ArrayView output(const std::string &name) const = 0;

  /// Returns the value that the next step will read, valid until that step.
  virtual StateView state(const std::string &name) = 0;
  /// Records that a state's value was written through its view.
  virtual void markStateGiven(const std::string &name) = 0;
  /// Whether a state's value was given since the last step.
  virtual bool isStateFresh(const std::string &name) const = 0;

  /// These two access a range of a state's bytes, without bringing the whole
  /// state to the host. Writing marks the state as given.
  virtual void readState(const std::string &name, int64_t offset,
                         std::span<char> bytes) const = 0;
  virtual void writeState(const std::string &name, int64_t offset,
                          std::span<const char> bytes) = 0;

  /// Says whether `plan().outputs[index]` may hold any value without failing
  /// the job's check. This and `isOutputClean` throw unless the job has a
  /// check.
  virtual void exemptOutput(size_t index, bool isExempt) = 0;
  /// Whether the last step left nothing in the output that the check forbids.
  virtual bool isOutputClean(size_t index) const = 0;

  /// Returns one entry for each action. The times are 0 unless the job
  /// profiles.
  virtual std::vector<ActionProfile> profile() const = 0;
  virtual const Traffic &traffic() const = 0;
  /// Measures the threads or GPUs that the rank runs on, in up to a second.
  virtual Peaks measurePeaks() const = 0;
  /// Returns the GPU of each of the plan's devices. A CPU plan has none.
  virtual std::vector<GpuInfo> gpus() const = 0;

  /// The observer may be set between steps, and must outlive the later ones.
  RankObserver *observer = nullptr;
};

} // namespace dagplan::runtime
