// The conversions between the dag dialect and MLIR's upstream dialects.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Dialect/Dag/GraphPass.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::upstream {

#define GEN_PASS_DECL
#include "dagplan/Compiler/Conversion/Linalg/Passes.h.inc"

/// Registers both conversions and the pipeline `dagplan-to-linalg`.
void registerPasses();
/// Registers the upstream dialects that the passes read or make.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace dagplan::upstream
