// Chooses a spec for each tensor of a step, and a device for each tile.

#pragma once

#include "dagplan/Format/Placement/Problem.h"

namespace dagplan::placement {

/// Equal problems give equal solutions. Takes time linear in the accesses.
Solution solve(const Problem &problem);

} // namespace dagplan::placement
