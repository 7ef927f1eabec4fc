// Emits scalar instructions as ops of MLIR's arith, math and complex dialects.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace dagplan::upstream {

/// Returns the element type as upstream dialects expect it, with signless
/// integers.
mlir::Type signlessType(mlir::MLIRContext *context, DType dtype);

mlir::Value exportConstant(mlir::ImplicitLocOpBuilder &builder,
                           const dag::Instr &constant);

/// Whether arith, math or complex can express the opcode on such arguments.
bool canExport(dag::Opcode op, DType argType);

/// Emits an elementwise opcode, with NumPy's meaning.
mlir::Value exportOperation(mlir::ImplicitLocOpBuilder &builder, dag::Opcode op,
                            DType type, DType argType,
                            llvm::ArrayRef<mlir::Value> args);

} // namespace dagplan::upstream
