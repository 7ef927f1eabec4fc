// Divides the time of each launch among the nodes of the graph as written, and
// records that in the launch's location.

#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// Divides a launch among the nodes of the maps that it computes.
void shareLaunch(plan::LaunchOp launch, llvm::ArrayRef<dag::MapOp> maps,
                 const Machine &machine);

/// Divides each launch of `group` that loads the rows of an array among the
/// nodes of the `maps` that read the array.
void shareLoads(plan::GroupOp group, llvm::ArrayRef<dag::MapOp> maps);

} // namespace dagplan::conversion
