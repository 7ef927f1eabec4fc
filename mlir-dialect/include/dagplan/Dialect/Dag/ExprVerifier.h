// The check of an expression, which the verifiers of maps and of kernels share.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/TypeRange.h"

namespace dagplan::dag {

/// Checks every rule of Expr.h for an expression that is evaluated over `shape`
/// and reads `operands`, which are shaped types of known dtypes.
mlir::LogicalResult
verifyExpr(const Expr &expr, mlir::TypeRange operands,
           llvm::ArrayRef<int64_t> shape,
           llvm::function_ref<mlir::InFlightDiagnostic()> emitError);

} // namespace dagplan::dag
