// The rank maps that summarize a plan: each rank's program, device, memory and
// messages.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Format/RankMap/Facts.h"

namespace dagplan::format {

/// Gives peers as offsets from the rank, so that a regular job has only a few
/// spans at any size.
RankFacts factsOf(const Plan &plan);

} // namespace dagplan::format
