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
  /// Lets the results that have just failed hold infinities in later steps,
  /// because each diagnosis takes as long as many steps.
  void allowInfinities();

private:
  enum class Infinities : uint8_t { Forbidden, IfInputsHaveSome, Allowed };

  struct Result {
    bool isExempt = false, hasFailed = false;
    Infinities infinities = Infinities::Forbidden;
  };

  struct Carried : CarriedResult {
    /// Whether the state's old value may hold forbidden values.
    bool needsFullScan = false;
  };

  bool anyInputIsNotFinite(int64_t step) const;

  const format::RankPlan &plan;
  Engine &engine;
  ResultScanner &scanner;
  const Bindings &bindings;
  CheckMode mode;
  /// These have an entry for each output, and for each buffer.
  std::vector<Result> results;
  std::vector<bool> found;
  std::vector<Carried> carried;
  /// This is set only for a step in which a result has a forbidden value.
  bool inputsHaveInfinities = false;
};

} // namespace dagplan::runtime
