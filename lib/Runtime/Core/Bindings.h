#pragma once

#include "Engine.h"
#include "dagplan/Support/Array.h"

namespace dagplan::runtime {

/// The arrays that a rank's user supplies and takes. Kernels work on the user's
/// memory where they can, and otherwise it is copied around the step.
class Bindings {
public:
  Bindings(const format::RankPlan &plan, Engine &engine);

  /// As Rank's functions of the same names, where `step` is the next one.
  void setInput(size_t index, const ArrayView &array, int64_t step);
  void bindInput(size_t index, const ArrayView &array, int64_t step);
  void bindOutput(size_t index, std::span<char> bytes);

  /// As Rank::input.
  ArrayView input(size_t index, int64_t step) const;

  /// Counts as given from now on.
  void markGiven(size_t input) {
    inputs[input].given = inputs[input].isFresh = true;
  }
  /// Whether it was given since the last step.
  bool isFresh(size_t input) const { return inputs[input].isFresh; }

  /// Throws unless `step` has all its inputs and writes none of them.
  void check(int64_t step);
  void beforeStep(int64_t step);
  void afterStep(int64_t step) const;

private:
  struct Input {
    format::BufferId buffer;
    int64_t bytes;
    bool isStream, isState, given = false, isFresh = false;
    /// What is read at each step, if it is not in the buffer for good.
    std::span<const char> source;
    int64_t streamRows = 0;
    std::vector<char> streamCopy;
  };

  struct Output {
    format::BufferId buffer;
    int64_t bytes;
    /// Whether kernels write it where it is bound.
    bool isDirect;
    char *target = nullptr;
  };

  struct Extent {
    std::span<const char> bytes;
    const std::string *name;
    bool isOutput;
  };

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
  /// Has room for all, so that a step allocates nothing.
  std::vector<Extent> extents;
};

} // namespace dagplan::runtime
