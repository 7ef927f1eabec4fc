#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"

#include "mlir/IR/BuiltinOps.h"

namespace dagplan {

/// That verified IR from a file has been through the whole pipeline, for the
/// target of `options`.
mlir::LogicalResult checkPlanIr(mlir::ModuleOp module,
                                const PlanOptions &options);

} // namespace dagplan
