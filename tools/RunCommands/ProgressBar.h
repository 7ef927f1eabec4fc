#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

#include <chrono>
#include <mutex>

namespace dagplan {

/// A run's progress on stderr: one line that is redrawn if that is a terminal,
/// and otherwise plain lines at growing intervals, if those are wanted.
class ProgressBar {
public:
  explicit ProgressBar(bool plainLines) : plainLines(plainLines) {}
  ~ProgressBar() { close(); }

  static bool isOnTerminal();

  /// Also reports each new stall.
  void show(const status::Snapshot &snapshot);
  /// Erases the line for good. Any thread may call it.
  void close();

private:
  using Clock = std::chrono::steady_clock;

  std::string describeSteps(const status::Snapshot &snapshot, double now);
  void reportStall(const status::Snapshot &snapshot);

  std::mutex mutex;
  bool plainLines, drawn = false, closed = false;
  Clock::time_point start = Clock::now();
  double nextLineSeconds = 1;
  /// When the steps were first seen, and how many were done by then.
  std::optional<std::pair<double, int64_t>> first;
  std::vector<RankRange> reportedCauses;
};

} // namespace dagplan
