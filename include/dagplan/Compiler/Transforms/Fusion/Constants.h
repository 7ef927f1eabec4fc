// Reads, creates and computes the arrays that are known at plan time.

#pragma once

#include "dagplan/Compiler/Scalar/Evaluate.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

std::optional<scalar::ConstantArray> constantArray(mlir::Value value);

mlir::Value createConstant(mlir::OpBuilder &builder, mlir::Location location,
                           DType dtype, llvm::ArrayRef<int64_t> shape,
                           llvm::StringRef bytes);

/// Returns the bytes of an expression's values, if all its operands are
/// constants and the work is within what planning may spend on one array.
std::optional<std::string> evaluateConstants(const Expr &expr,
                                             llvm::ArrayRef<int64_t> shape,
                                             mlir::ValueRange operands);

/// Whether every kernel computes the bits that `evaluateConstants` does. With
/// arithmetic on floats, that depends on the processor and on fast math.
bool isPredictable(const Instr &instr);

/// Creates a constant with the value of `map`, if that reads only constants and
/// is not much larger than they are. Otherwise it returns null.
mlir::Value foldToConstant(dag::MapOp map);

} // namespace dagplan::fusion
