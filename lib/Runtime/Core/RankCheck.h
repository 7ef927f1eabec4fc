// Decides after each step whether a rank's results pass the check.

#pragma once

#include "Bindings.h"

#include <deque>

namespace dagplan::runtime {

class RankCheck {
public:
  RankCheck(const format::RankPlan &plan, Engine &engine,
            const Bindings &bindings, CheckMode mode);

  void setExempt(size_t output, bool isExempt) {
    results.at(output).isExempt = isExempt;
  }
  /// Whether the output had no forbidden value in the last step.
  bool isClean(size_t output) const {
    return !found[plan.outputs.at(output).buffer];
  }

  /// This must come before the bindings begin the step.
  void beforeStep();
  /// Returns whether `step`, which has just ended, has failed the check.
  bool fails(int64_t step);

  /// Returns the arrays of the failed step. Those that the rank no longer has
  /// are rebuilt in `storage`.
  FailedRank describe(int64_t step, std::deque<Array> &storage) const;
  /// Records that a search has found no fault in the step that has just failed.
  /// The next step may have the same infinities without another search, which
  /// takes as long as many steps.
  void allowInfinities() { hasPassed = true; }

private:
  /// Each entry is twice the position of a real or imaginary part, plus 1 if it
  /// is negative. The entries rise.
  using Infinities = std::vector<int64_t>;

  struct Result {
    bool isExempt = false, hasFailed = false;
    /// These are of the last step.
    Infinities infinities;
  };

  struct Input {
    bool isState = false;
    /// Whether the step has taken the value from the step before it.
    bool isCarried = false;
    /// These are of the last step that was given this input, and had an
    /// infinity in a result.
    Infinities infinities;
  };

  struct Carried : CarriedResult {
    /// Whether the state's old value may hold forbidden values.
    bool needsFullScan = false;
  };

  /// Returns the value that an input had when `step` began.
  ArrayView inputOf(size_t index, int64_t step,
                    std::deque<Array> &storage) const;
  ArrayView resultOf(size_t index, int64_t step) const;
  /// Lists the infinities of the inputs, and returns whether they have changed.
  bool updateInputs(int64_t step);

  const format::RankPlan &plan;
  Engine &engine;
  ResultScanner &scanner;
  const Bindings &bindings;
  CheckMode mode;
  std::vector<Input> inputs;
  std::vector<Result> results;
  /// This says for each buffer whether the last step left a forbidden value.
  std::vector<bool> found;
  std::vector<Carried> carried;
  /// Whether the last step has passed, so that its infinities are intended.
  bool hasPassed = false;
};

} // namespace dagplan::runtime
