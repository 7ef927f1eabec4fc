// Finds the arrays that are far larger than all the data that they come from.

#pragma once

#include "mlir/IR/Block.h"

#include "llvm/ADT/DenseSet.h"

namespace dagplan::fusion {

bool isFarSmaller(mlir::Value operand, mlir::Value result);

/// Returns the maps that are far larger than their operands, as an array of all
/// pairs of two lists is, and the maps that are computed point by point from
/// those. Computing one again reads next to no memory.
llvm::DenseSet<mlir::Value> findOuterProducts(mlir::Block &block);

} // namespace dagplan::fusion
