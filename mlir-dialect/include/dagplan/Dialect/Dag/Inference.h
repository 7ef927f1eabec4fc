#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "llvm/Support/Error.h"

/// The result types of ops, from their operands and attributes. The importer
/// and the verifiers share these rules, so errors are worded for a graph's
/// author.
namespace dagplan::dag {

using Inferred = llvm::Expected<mlir::RankedTensorType>;

/// Fails for a negative extent, or past maxAxes or maxTensorBytes.
Inferred arrayType(mlir::MLIRContext *context, llvm::ArrayRef<int64_t> shape,
                   DType dtype);

Inferred inferEinsum(mlir::ValueRange inputs, llvm::StringRef spec);
Inferred inferStack(mlir::ValueRange inputs, int64_t axis);
Inferred inferConcatenate(mlir::ValueRange inputs, int64_t axis);
Inferred inferRoll(mlir::Value input, int64_t shift, int64_t axis);
Inferred inferTranspose(mlir::Value input, llvm::ArrayRef<int64_t> axes);
Inferred inferReshape(mlir::Value input, llvm::ArrayRef<int64_t> shape);
Inferred inferIndex(mlir::ValueRange operands, mlir::ArrayAttr index);
Inferred inferUpdate(mlir::Value input, mlir::Value rows, mlir::Value start,
                     int64_t axis);
Inferred inferCsrMatmul(mlir::Value values, mlir::Value columns,
                        mlir::Value rowStarts, mlir::Value x);
/// `callee` is a `dag.kernel` or `dag.function`.
Inferred inferResult(mlir::Operation *callee, llvm::StringRef name);

} // namespace dagplan::dag
