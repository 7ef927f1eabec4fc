// Polls a run's status until it reaches a goal or stops changing.

#include "dagplan/Runtime/Status/Wait.h"

namespace dagplan::status {
namespace {

WaitResult checkGoal(Goal goal, const Snapshot &snapshot) {
  if (goal == Goal::Finished) {
    if (snapshot.count(isFailure) > 0)
      return WaitResult::Failure;
    return snapshot.hasEnded() ? WaitResult::Success : WaitResult::Incomplete;
  }
  if (snapshot.count([](Phase phase) { return phase == Phase::Absent; }) > 0)
    return WaitResult::Incomplete;
  return snapshot.count(isEnding) > 0 ? WaitResult::Failure
                                      : WaitResult::Success;
}

} // namespace

WaitOutcome waitFor(Goal goal, SnapshotSource &source, uint64_t ranks,
                    double idleSeconds) {
  WaitOutcome outcome{WaitResult::Incomplete, Snapshot(ranks)};
  for (double idle = 0;; idle += source.pause()) {
    if (std::optional<Snapshot> snapshot = source.latest()) {
      if (snapshot->states != outcome.snapshot.states)
        idle = 0;
      outcome.result = checkGoal(goal, *snapshot);
      outcome.snapshot = std::move(*snapshot);
    }
    if (outcome.result != WaitResult::Incomplete || source.isClosed() ||
        idle >= idleSeconds)
      return outcome;
  }
}

void markAbsentAsTimedOut(Snapshot &snapshot, double seconds) {
  snapshot.states = snapshot.states.transform([&](const RankState &state) {
    return state.phase != Phase::Absent ? state
                                        : RankState{.phase = Phase::TimedOut,
                                                    .seconds = seconds,
                                                    .silent = true};
  });
}

} // namespace dagplan::status
