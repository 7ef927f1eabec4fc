// Finds the ranks that caused a failure or a stall, and prints a run's status.

#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

namespace dagplan::status {

/// All lists are empty for a healthy run.
struct Diagnosis {
  /// These ranks failed first, or are where the chains of waits end.
  std::vector<RankRange> causes;
  /// These causes wait for each other.
  std::vector<RankRange> cycle;
  /// These ranks wait for the causes, directly or through others.
  std::vector<RankRange> waiting;

  bool operator==(const Diagnosis &) const = default;
};

Diagnosis diagnose(const Snapshot &snapshot);

/// Returns "starting", "running", "stalled", "finished" or "failed".
std::string_view outcomeName(const Snapshot &snapshot);

/// Returns at most 23 lines, however many ranks there are. The causes come
/// first.
std::string describeRankStates(const Snapshot &snapshot);
/// Puts a line about the whole run before those of `describeRankStates`.
std::string describe(const Snapshot &snapshot);
/// The object has the field "wait" unless `waitResult` is empty.
std::string printJson(const Snapshot &snapshot,
                      std::string_view waitResult = "");

} // namespace dagplan::status
