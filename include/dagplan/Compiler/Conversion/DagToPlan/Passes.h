// Declares the passes that lower the dag dialect to the plan dialect.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::conversion {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h.inc"

/// These plan for `machine`, and not for a typical one.
std::unique_ptr<mlir::Pass>
createFormWavefronts(const codegen::Machine &machine);
std::unique_ptr<mlir::Pass> createLowerToPlan(const codegen::Machine &machine,
                                              bool fastMath, bool earlyTiles);

} // namespace dagplan::conversion
