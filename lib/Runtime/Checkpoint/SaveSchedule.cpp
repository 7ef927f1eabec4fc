// Picks the steps to save from those that the contracts allow, and adapts how
// often the processes synchronize to the speed of the steps.

#include "SaveSchedule.h"

#include "dagplan/Format/Captures.h"

#include <algorithm>
#include <array>

namespace dagplan::checkpoint {
namespace {

/// These values are summed over the processes when they synchronize.
enum SyncField : uint8_t { StopRequests, Failures, StepsApart };
using SyncValues = std::array<uint64_t, 3>;

} // namespace

SaveSchedule::SaveSchedule(const format::JobLayout &layout, int64_t every,
                           int64_t start, int64_t total)
    : layout(layout), every(every), total(total), previous(start),
      lastSyncStep(start), lastSyncTime(Clock::now()) {
  captured(start);
}

void SaveSchedule::captured(int64_t step) {
  assert(step >= previous && "captures come in the order of their steps");
  previous = step;
  format::LegalSteps legal(layout.steps, step, total);
  int64_t due = step + std::min(every, total - step);
  next = legal.latestUpTo(due);
  if (!next)
    next = legal.earliestFrom(due);
}

void SaveSchedule::reportFailure(const ObservedProcesses &processes) {
  SyncValues values{};
  values[Failures] = 1;
  processes.sum(values);
}

SaveSchedule::SyncResult
SaveSchedule::synchronize(const ObservedProcesses &processes, int64_t step,
                          bool stopRequested) {
  constexpr std::chrono::duration<double> interval(0.01);
  if (!processes.isAlone()) {
    if (step != next && step < total && step - lastSyncStep < stepsApart)
      return SyncResult::Skipped;
    // The root's clock decides when to synchronize next, since all must pick
    // the same step.
    auto steps = static_cast<double>(step - lastSyncStep);
    Clock::time_point now = Clock::now();
    double apart = std::clamp(steps * (interval / (now - lastSyncTime)), 1.0,
                              2.0 * static_cast<double>(stepsApart));
    SyncValues values{};
    values[StopRequests] = stopRequested;
    values[StepsApart] = processes.isRoot() ? static_cast<uint64_t>(apart) : 0;
    processes.sum(values);
    if (values[Failures] > 0)
      return SyncResult::PeerFailed;
    stopRequested = values[StopRequests] > 0;
    stepsApart = static_cast<int64_t>(values[StepsApart]);
    lastSyncStep = step;
    lastSyncTime = now;
  }
  // Under `same_split`, an unscheduled save would change the results.
  if (stopRequested && !stopping && !layout.sameSplit)
    next = format::LegalSteps(layout.steps, previous, total).earliestFrom(step);
  stopping |= stopRequested;
  return SyncResult::Succeeded;
}

} // namespace dagplan::checkpoint
