// Turns snapshots of a run's status into a line with its steps, its stalls and
// the time left.

#include "ProgressBar.h"

#include "dagplan/Runtime/Status/Diagnosis.h"
#include "dagplan/Support/Fail.h"

#include <cmath>
#include <cstdio>
#include <utility>

#include <unistd.h>

using namespace dagplan::status;

namespace dagplan {
namespace {

constexpr const char *eraseLine = "\r\033[K";

/// Returns the steps of the slowest and the fastest rank. A rank that has not
/// begun is at -1.
std::pair<int64_t, int64_t> stepRange(const Snapshot &snapshot) {
  auto [slowest, fastest] = std::ranges::minmax_element(
      snapshot.states.storage().table, {}, &RankState::step);
  return {slowest->step, fastest->step};
}

std::string describeFailuresAndStalls(const Snapshot &snapshot) {
  uint64_t failed = snapshot.count(isFailure), stalled = 0;
  for (const auto &[range, location] : snapshot.locations.spans())
    if (location.activity != Activity::None &&
        !isFinal(snapshot.states.find(range.start)->phase))
      stalled += range.size();
  return concat(failed > 0 ? concat(", ", failed, " failed") : "",
                stalled > 0 ? concat(", ", stalled, " stalled") : "");
}

std::string barOf(const Snapshot &snapshot) {
  constexpr size_t width = 20;
  if (snapshot.steps == 0)
    return "";
  double fraction = static_cast<double>(stepRange(snapshot).first) /
                    static_cast<double>(std::max<int64_t>(snapshot.steps, 1));
  std::string bar(static_cast<size_t>(std::clamp(fraction, 0.0, 1.0) * width),
                  '#');
  bar.resize(width, ' ');
  return "[" + bar + "] ";
}

} // namespace

bool ProgressBar::isOnTerminal() { return isatty(STDERR_FILENO); }

std::string ProgressBar::describeSteps(const Snapshot &snapshot, double now) {
  auto [slowest, fastest] = stepRange(snapshot);
  if (slowest < 0)
    return concat("starting, ",
                  snapshot.count([](Phase p) { return p >= Phase::Running; }),
                  " of ", snapshot.states.size(), " ranks ready");
  std::string text =
      concat("step ", slowest,
             snapshot.steps > 0 ? concat(" of ", snapshot.steps) : "");
  if (snapshot.states.size() > 1)
    text += concat(", spread ", fastest - slowest);
  auto [then, doneThen] =
      firstSeen ? *firstSeen : firstSeen.emplace(now, slowest);
  if (slowest > doneThen && snapshot.steps > 0 &&
      snapshot.stalledSeconds == 0) {
    double left = (now - then) * static_cast<double>(snapshot.steps - slowest) /
                  static_cast<double>(slowest - doneThen);
    text += concat(", ", std::llround(std::clamp(left, 0.0, 1e15)), " s left");
  }
  return text;
}

void ProgressBar::reportStall(const Snapshot &snapshot) {
  std::vector<RankRange> causes;
  if (snapshot.stalledSeconds >= unresponsiveSeconds)
    causes = diagnose(snapshot).causes;
  if (std::exchange(reportedCauses, causes) == causes || causes.empty())
    return;
  std::fprintf(stderr, "%swarning: no progress for %.0f s\n%s",
               drawn ? eraseLine : "", snapshot.stalledSeconds,
               describeRankStates(snapshot).c_str());
}

void ProgressBar::show(const Snapshot &snapshot) {
  std::scoped_lock lock(mutex);
  if (closed)
    return;
  if (plainLines || isOnTerminal())
    reportStall(snapshot);
  double now = secondsSince(start);
  std::string text =
      describeSteps(snapshot, now) + describeFailuresAndStalls(snapshot);
  if (isOnTerminal() && now >= 0.1) {
    // The line is cut to 79 columns, because one that wrapped could not be
    // redrawn.
    std::fprintf(stderr, "\r%.79s\033[K", (barOf(snapshot) + text).c_str());
    drawn = true;
  } else if (plainLines && now >= nextLineSeconds) {
    std::fprintf(stderr, "%s\n", text.c_str());
    nextLineSeconds = now + std::min(now, 60.0);
  }
}

void ProgressBar::close() {
  std::scoped_lock lock(mutex);
  closed = true;
  if (std::exchange(drawn, false))
    std::fputs(eraseLine, stderr);
}

} // namespace dagplan
