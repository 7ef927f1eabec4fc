#include "Schedule.h"

#include "dagplan/Format/Captures.h"

#include <algorithm>
#include <array>

namespace dagplan::checkpoint {

namespace {

using Clock = std::chrono::steady_clock;

/// What is summed at a meeting.
enum Topic : uint8_t { WishesToStop, Failures, StepsApart };
using Agenda = std::array<uint64_t, 3>;

} // namespace

Schedule::Schedule(const format::JobLayout &layout, int64_t every,
                   int64_t start, int64_t total)
    : layout(layout), every(every), total(total), previous(start),
      lastMeeting(start), lastMeetingTime(Clock::now()) {
  captured(start);
}

void Schedule::captured(int64_t step) {
  previous = step;
  format::LegalSteps legal(layout.steps, step, total);
  int64_t due = step + std::min(every, total - step);
  next = legal.latestUpTo(due);
  if (!next)
    next = legal.earliestFrom(due);
}

void Schedule::reportFailure(const ObservedProcesses &processes) {
  Agenda values{};
  values[Failures] = 1;
  processes.sum(values);
}

Schedule::Meeting Schedule::meet(const ObservedProcesses &processes,
                                 int64_t step, bool stopRequested) {
  constexpr std::chrono::duration<double> interval(0.01);
  if (!processes.isAlone()) {
    if (step != next && step < total && step - lastMeeting < stepsApart)
      return Meeting::None;
    // The first process's clock decides when to meet again.
    auto steps = static_cast<double>(step - lastMeeting);
    Clock::time_point now = Clock::now();
    double apart = std::clamp(steps * (interval / (now - lastMeetingTime)), 1.0,
                              2.0 * static_cast<double>(stepsApart));
    Agenda values{};
    values[WishesToStop] = stopRequested;
    values[StepsApart] = processes.isRoot() ? static_cast<uint64_t>(apart) : 0;
    processes.sum(values);
    if (values[Failures] > 0)
      return Meeting::PeerFailed;
    stopRequested = values[WishesToStop] > 0;
    stepsApart = static_cast<int64_t>(values[StepsApart]);
    lastMeeting = step;
    lastMeetingTime = now;
  }
  // Under `same_split`, a capture out of turn would change the results.
  if (stopRequested && !stopping && !layout.sameSplit)
    next = format::LegalSteps(layout.steps, previous, total).earliestFrom(step);
  stopping |= stopRequested;
  return Meeting::AllWell;
}

} // namespace dagplan::checkpoint
