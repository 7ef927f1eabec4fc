// Makes, inspects and dissolves the `dag.group` ops of a rank.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan::dag {

/// Moves `maps`, which are adjacent and in order, into a new group in their
/// place. The caller marks the rank with `dag.grouped`.
GroupOp createGroup(llvm::ArrayRef<MapOp> maps);

/// Returns null for an op that is in no group.
inline GroupOp groupOf(mlir::Operation *op) {
  return llvm::dyn_cast<GroupOp>(op->getParentOp());
}

/// The uses of `value` by nodes, both within its group and, by way of the
/// group's result, after it.
llvm::SmallVector<mlir::OpOperand *> usesByNodes(mlir::Value value);

/// Makes the readers of the group's results read its maps directly, and erases
/// its `dag.yield`. The IR is then invalid until the group is erased, so this
/// is for a caller that consumes the rank.
void bypassResults(GroupOp group);

/// Puts the maps of each group back into the rank's own block.
void dissolveGroups(RankOp rank);

/// Returns `check(graph)`, or the same of a copy without groups if it has any.
mlir::LogicalResult checkUngrouped(
    mlir::Operation *graph,
    llvm::function_ref<mlir::LogicalResult(mlir::Operation *)> check);

/// Version 1 of the dialect had no op for a group, and gave adjacent maps equal
/// numbers in the attribute `dag.group`. This turns those into ops.
void upgradeGroups(RankOp rank);

} // namespace dagplan::dag
