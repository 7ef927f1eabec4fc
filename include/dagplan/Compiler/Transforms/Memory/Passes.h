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

/// Runs those passes if they have not run, as in the IR of release 0.1.
mlir::LogicalResult finishIfNeeded(mlir::ModuleOp module);

} // namespace dagplan::memory
