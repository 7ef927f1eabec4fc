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

/// A program that is stuck in a loop keeps changing its line.
bool hasMoved(const Snapshot &before, const Snapshot &after) {
  auto withoutLine = [](RankState state) {
    state.doing.clear();
    return state;
  };
  if (after.stalledSeconds == 0)
    return before.states != after.states;
  return before.states.transform(withoutLine) !=
         after.states.transform(withoutLine);
}

} // namespace

WaitOutcome waitFor(Goal goal, SnapshotSource &source, uint64_t ranks,
                    double idleSeconds) {
  WaitOutcome outcome{WaitResult::Incomplete, Snapshot(ranks)};
  for (double idle = 0;; idle += source.pause()) {
    if (std::optional<Snapshot> snapshot = source.latest()) {
      if (hasMoved(outcome.snapshot, *snapshot))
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
