// Turns small assignments to a large state into updates, which work in place.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan::fusion {

/// As a map, an assignment would rewrite its whole array in every step. This
/// handles each state whose next value is the old one after a few assignments.
void assignToStatesInPlace(dag::RankOp rank);

} // namespace dagplan::fusion
