// Connects the caller's arrays to a rank's input and output buffers.

#pragma once

#include "Engine.h"
#include "dagplan/Support/Array.h"

namespace dagplan::runtime {

/// Kernels work directly on the caller's memory where they can. Otherwise the
/// data is copied before and after the step.
class Bindings {
public:
  Bindings(const format::RankPlan &plan, Engine &engine);

  /// These implement Rank's functions of the same names. `step` is the number
  /// of the next step.
  void setInput(size_t index, const ArrayView &array, int64_t step);
  void bindInput(size_t index, const ArrayView &array, int64_t step);
  void bindOutput(size_t index, std::span<char> bytes);
  GpuArray placeInput(size_t index, const ArrayView &array);
  void bindGpuInput(size_t index, const GpuArray &array, int64_t step);
  void releaseArrays();

  ArrayView input(size_t index, int64_t step) const;

  void markGiven(size_t input) {
    inputs[input].given = inputs[input].isFresh = true;
  }
  /// Whether the input was given since the last step.
  bool isFresh(size_t input) const { return inputs[input].isFresh; }

  /// Throws unless `step` has all its inputs, and no output overlaps another
  /// bound array.
  void check(int64_t step);
  void beforeStep(int64_t step);
  void afterStep(int64_t step) const;

private:
  struct Input {
    format::BufferId buffer;
    int64_t bytes;
    bool isStream, isState, given = false, isFresh = false;
    /// The memory to read at each step. It is empty if the value was copied
    /// into the buffer once.
    std::span<const char> source;
    int64_t streamRows = 0;
    std::vector<char> streamCopy;
  };

  struct Output {
    format::BufferId buffer;
    int64_t bytes;
    /// Whether kernels write straight to `target`, so that no copy is needed.
    bool isDirect;
    char *target = nullptr;
  };

  struct Extent {
    std::span<const char> bytes;
    const std::string *name;
    bool isOutput;
  };

  void checkType(size_t index, DType dtype,
                 std::span<const int64_t> shape) const;
  void checkNoStream(size_t index) const;
  Input &accept(size_t index, const ArrayView &array);
  void checkAligned(const void *data, format::BufferId id,
                    std::string_view kind, const std::string &name) const;
  void checkGiven(size_t index) const;
  void checkOverlaps();
  void copyIn(const Input &input, const char *from, int64_t step);

  const format::RankPlan &plan;
  Engine &engine;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  /// Working storage for `checkOverlaps`, reserved so that a step does not
  /// allocate.
  std::vector<Extent> extents;
};

} // namespace dagplan::runtime
