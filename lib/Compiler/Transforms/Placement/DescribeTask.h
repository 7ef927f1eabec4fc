// Describes a group to the placement solver.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/Placement/Problem.h"

namespace dagplan::placement {

/// Returns what a group reads and writes. `tensorIds` gives each buffer's
/// position among the problem's tensors. Throws an Error unless the group was
/// lowered for a GPU.
Task describeTask(plan::GroupOp group, const Problem &problem,
                  const llvm::DenseMap<mlir::Value, size_t> &tensorIds);

} // namespace dagplan::placement
