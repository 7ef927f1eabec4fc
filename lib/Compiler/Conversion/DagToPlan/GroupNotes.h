// Records in the plan's locations what `dagplan explain` needs to know about
// the `dag` ops, which the lowering erases.

#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// Records that `launch` computes `maps`, and adds their flops to its group's.
void noteWork(plan::LaunchOp launch, llvm::ArrayRef<dag::MapOp> maps,
              const Machine &machine);
/// Does the same for a node that is no map.
void noteNode(plan::LaunchOp launch, mlir::Operation *node, int64_t flops);

/// Records which nodes each buffer holds, and why they are stored.
void noteContents(const Buffers &buffers);

/// Records the node and the part of each send and receive.
void noteMessages(plan::RankOp rank);

} // namespace dagplan::conversion
