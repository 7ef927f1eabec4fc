// Declares the pass that lowers the dag dialect to the plan dialect.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::conversion {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h.inc"

/// Lowers for `machine`, and not for the typical one that the options describe.
std::unique_ptr<mlir::Pass> createLowerToPlan(const codegen::Machine &machine,
                                              bool fastMath, bool earlyTiles);

} // namespace dagplan::conversion
