#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

namespace dagplan::status {

/// Who is to blame for a failed or stalled run. All is empty for a healthy one.
struct Diagnosis {
  /// The ranks that failed first, or at which the chains of waits end.
  std::vector<RankRange> causes;
  /// Those of them that wait for each other.
  std::vector<RankRange> cycle;
  /// The ranks that wait for the causes, directly or through others.
  std::vector<RankRange> waiting;

  bool operator==(const Diagnosis &) const = default;
};

Diagnosis diagnose(const Snapshot &snapshot);

/// "starting", "running", "stalled", "finished" or "failed".
std::string_view outcomeName(const Snapshot &snapshot);

/// At most 23 lines, however many ranks there are. The causes come first.
std::string describeRankStates(const Snapshot &snapshot);
/// With a first line about the whole run.
std::string describe(const Snapshot &snapshot);
/// One object, with the field "wait" unless `waitResult` is empty.
std::string toJson(const Snapshot &snapshot, std::string_view waitResult = "");

} // namespace dagplan::status
