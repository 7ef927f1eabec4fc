#pragma once

#include "Stages.h"

namespace dagplan::conversion {

/// The positions [lo, hi) of an axis, with the stage's body for them alone.
struct Interior {
  int64_t lo, hi;
  fusion::MapBody body;
};

/// The longest run along `axis` in which no roll wraps, no index is clamped and
/// no test of the position changes: there, shifted reads are plain loads.
Interior findInterior(const Stage &stage, int64_t axis);

} // namespace dagplan::conversion
