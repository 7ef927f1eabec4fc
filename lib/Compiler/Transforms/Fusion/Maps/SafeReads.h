// Makes every read stay in bounds, and adds the checks that report an index
// which would not.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Clamps each index of `map` that is not proven in range, and adds a check
/// that fails where the map would have used such an index, or would raise an
/// integer to a negative power. Only the chosen branch of a Select counts.
mlir::LogicalResult guardMap(dag::MapOp map, mlir::PatternRewriter &rewriter);

/// Creates a check that every element of `array` is a valid index of this axis.
void checkIndexArray(mlir::OpBuilder &builder, mlir::Location location,
                     mlir::Value array, int64_t axis, int64_t extent);

/// Creates a check that `failed` holds for no element of the shape of
/// `scalars`.
void addCheck(mlir::OpBuilder &builder, mlir::Location location,
              MapBuilder &scalars, InstrId failed, const llvm::Twine &message);

} // namespace dagplan::fusion
