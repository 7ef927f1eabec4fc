#pragma once

#include "dagplan/Compiler/Scalar/Evaluate.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

std::optional<scalar::ConstantArray> constantArray(mlir::Value value);

mlir::Value createConstant(mlir::OpBuilder &builder, mlir::Location location,
                           DType dtype, llvm::ArrayRef<int64_t> shape,
                           llvm::StringRef bytes);

/// The bytes of an expression's values, if all its operands are constants and
/// the work is within what planning may spend on one array.
std::optional<std::string> evaluateConstants(const Expr &expr,
                                             llvm::ArrayRef<int64_t> shape,
                                             mlir::ValueRange operands);

/// A constant before `map` with its value, if `map` reads only constants and is
/// not much larger than they are; otherwise null.
mlir::Value foldToConstant(dag::MapOp map);

} // namespace dagplan::fusion
