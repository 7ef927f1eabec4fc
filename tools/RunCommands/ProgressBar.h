// Declares the display of a run's progress on stderr.

#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"
#include "dagplan/Support/Clock.h"

#include <mutex>

namespace dagplan {

/// On a terminal it redraws one line. Elsewhere it prints plain lines at
/// growing intervals, if `plainLines` is set.
class ProgressBar {
public:
  explicit ProgressBar(bool plainLines) : plainLines(plainLines) {}
  ~ProgressBar() { close(); }

  static bool isOnTerminal();

  /// Also prints a warning for each new stall.
  void show(const status::Snapshot &snapshot);
  /// Erases the line, and shows nothing from then on. Any thread may call it.
  void close();

private:
  std::string describeSteps(const status::Snapshot &snapshot, double now);
  void reportStall(const status::Snapshot &snapshot);

  std::mutex mutex;
  bool plainLines, drawn = false, closed = false;
  Clock::time_point start = Clock::now();
  double nextLineSeconds = 1;
  /// This holds the time and the step at which steps were first seen, from
  /// which the time left is estimated.
  std::optional<std::pair<double, int64_t>> firstSeen;
  std::vector<RankRange> reportedCauses;
};

} // namespace dagplan
