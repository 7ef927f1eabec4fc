#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Format/RankMap/Facts.h"

namespace dagplan::format {

/// Each rank's program, device, memory and messages. Peers are offsets from the
/// rank, so that a regular job has a few spans at any size.
RankFacts factsOf(const Plan &plan);

} // namespace dagplan::format
