#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace dagplan::upstream {

/// As upstream's dialects want it: with no sign on an integer.
mlir::Type signlessType(mlir::MLIRContext *context, DType dtype);

mlir::Value exportConstant(mlir::ImplicitLocOpBuilder &builder,
                           const dag::Instr &constant);

/// Whether arith, math or complex can express the opcode on such arguments.
bool canExport(dag::Opcode op, DType argType);

/// An opcode from Cast on, with NumPy's meaning.
mlir::Value exportOperation(mlir::ImplicitLocOpBuilder &builder, dag::Opcode op,
                            DType type, DType argType,
                            llvm::ArrayRef<mlir::Value> args);

} // namespace dagplan::upstream
