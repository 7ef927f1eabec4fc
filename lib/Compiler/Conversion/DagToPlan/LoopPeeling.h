// Finds the part of an axis that needs no handling of boundaries, so that the
// rest can be peeled off into a loop of its own.

#pragma once

#include "Stages.h"

namespace dagplan::conversion {

/// The positions [lo, hi) of an axis, and a stage's body simplified for them.
struct MainRange {
  int64_t lo, hi;
  fusion::MapBody body;
};

/// Returns the longest range of `axis` in which no roll wraps around, no index
/// is clamped and no test of the position changes. Shifted reads are plain
/// vector loads there.
MainRange findMainRange(const Stage &stage, int64_t axis);

} // namespace dagplan::conversion
