#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Core/Profile.h"
#include "dagplan/Runtime/Core/RankObserver.h"
#include "dagplan/Support/Array.h"

namespace dagplan::runtime {

/// A dense array in the job's memory, which may be written.
struct StateView {
  DType dtype;
  std::vector<int64_t> shape;
  std::span<char> bytes;
};

/// One rank of a Job, as its user sees it.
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
  /// Each step leaves `plan().outputs[index]` in `bytes`, or nowhere outside
  /// the job if they are null. A step refuses bytes that are bound twice,
  /// unless to inputs alone.
  virtual void bindOutput(size_t index, std::span<char> bytes) = 0;

  /// What the next step will read, and of a stream all rows. It lasts as an
  /// output does.
  virtual ArrayView input(const std::string &name) const = 0;
  /// The last step's result, which lasts until the next step or `setInput`.
  virtual ArrayView output(const std::string &name) const = 0;

  /// What the next step will read, at an address that lasts until then.
  virtual StateView state(const std::string &name) = 0;
  /// For a state whose first value was written through its view.
  virtual void markStateGiven(const std::string &name) = 0;
  /// Whether a state's value was given since the last step.
  virtual bool isStateFresh(const std::string &name) const = 0;

  /// Part of a state's bytes, without a copy of the whole on the host. Writing
  /// counts as giving it.
  virtual void readState(const std::string &name, int64_t offset,
                         std::span<char> bytes) const = 0;
  virtual void writeState(const std::string &name, int64_t offset,
                          std::span<const char> bytes) = 0;

  /// One entry for each action. The times are 0 unless the job profiles.
  virtual std::vector<ActionProfile> profile() const = 0;
  virtual const Traffic &traffic() const = 0;
  /// Of the threads or the GPUs that it runs on. Takes up to a second.
  virtual Peaks measurePeaks() const = 0;
  /// By position in the plan's grid; none for a CPU plan.
  virtual std::vector<GpuInfo> gpus() const = 0;

  /// May be set between steps, and must outlive the later ones.
  RankObserver *observer = nullptr;
};

} // namespace dagplan::runtime
