#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/Placement/Problem.h"

namespace dagplan::placement {

/// What a group reads and writes. `tensorIds` gives each buffer's position
/// among the problem's tensors. Throws an Error if it is no group of a CUDA
/// plan.
Task describeTask(plan::GroupOp group, const Problem &problem,
                  const llvm::DenseMap<mlir::Value, size_t> &tensorIds);

} // namespace dagplan::placement
