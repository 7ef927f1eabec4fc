#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include "mlir/IR/OpImplementation.h"

namespace dagplan::dag {

/// "f64", "u8", "c128", "bool" and so on.
llvm::StringRef shortName(DType type);
std::optional<DType> dtypeOfShortName(llvm::StringRef name);

/// The value of a Const, exactly: `true`, `-3`, `0.5`, `-inf` or `(1.0, nan)`.
void printScalar(mlir::AsmPrinter &printer, const Instr &constant);
/// Reads a value of `constant.type` into `constant`.
mlir::ParseResult parseScalar(mlir::AsmParser &parser, Instr &constant);

} // namespace dagplan::dag
