// Declares the check that `dagplan emit` makes of the IR that it is given.

#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"

#include "mlir/IR/BuiltinOps.h"

namespace dagplan {

/// Checks that verified IR has been through the whole pipeline, for the target
/// of `options`. If it has not, a diagnostic says what is missing.
mlir::LogicalResult checkEmittable(mlir::ModuleOp module,
                                   const PlanOptions &options);

} // namespace dagplan
