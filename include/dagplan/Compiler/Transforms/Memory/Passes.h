// Declares the passes that lay out a rank's memory. Passes.td describes them.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/PassManager.h"

namespace dagplan::memory {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Memory/Passes.h.inc"

/// Adds the passes that follow `dagplan-allocate`, to a manager of `plan.rank`.
void addFinishingPasses(mlir::OpPassManager &ranks);

/// Returns whether those passes have run. In the IR of release 0.1 they have
/// not.
bool isFinished(mlir::ModuleOp module);
mlir::LogicalResult finishIfNeeded(mlir::ModuleOp module);

} // namespace dagplan::memory
