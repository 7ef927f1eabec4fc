// Declares what the report of a run says about one rank.

#pragma once

#include "dagplan/Runtime/Core/Profile.h"
#include "dagplan/Support/Json.h"

#include <optional>

namespace dagplan::runtime {

struct RankReport {
  int64_t rank;
  Traffic traffic;
  std::vector<GpuInfo> gpus;
  /// A job that profiles has the actions, and has the peaks if they were asked
  /// for.
  std::optional<Peaks> peaks;
  std::optional<std::vector<ActionProfile>> actions;
};

void writeJson(JsonWriter &json, const RankReport &report);

/// Returns `amount` per second in units of 10^9, or 0 if no time passed.
inline double gigaRate(int64_t amount, double seconds) {
  return seconds > 0 ? static_cast<double>(amount) / seconds / 1e9 : 0;
}

/// Divides the least time that the peaks allow an action by the time it took.
double rooflineFraction(const ActionProfile &action, const Peaks &peaks);

} // namespace dagplan::runtime
