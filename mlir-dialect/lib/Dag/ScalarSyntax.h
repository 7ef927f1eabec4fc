// The text of dtypes and numbers, which `#dag.expr` and `#dag.data` share.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "mlir/IR/OpImplementation.h"

namespace dagplan::dag {

/// The name of a dtype in IR, such as "f64", "u8", "c128" or "bool".
llvm::StringRef shortName(DType type);
std::optional<DType> dtypeOfShortName(llvm::StringRef name);

/// Prints a Const's exact value, such as `true`, `-3`, `-inf` or `(1.0, nan)`.
void printScalar(mlir::AsmPrinter &printer, const Instr &constant);
/// Reads a value of `constant.type` into `constant`.
mlir::ParseResult parseScalar(mlir::AsmParser &parser, Instr &constant);

} // namespace dagplan::dag
