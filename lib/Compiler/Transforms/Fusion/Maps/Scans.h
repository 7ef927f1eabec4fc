// Writes as maps the ops that scan an axis: cumulative sums, argmin and argmax.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// A cumulative sum of up to this many terms is one map that adds them in
/// order.
constexpr int64_t maxShortScan = 8;

// Both functions return the element of the result at the indices of `scalars`,
// and create the maps that it reads with `builder`. `input` must not be empty.

/// The sums are computed in `dtype`.
InstrId cumulativeSum(mlir::OpBuilder &builder, mlir::Location location,
                      MapBuilder &scalars, mlir::Value input, int64_t axis,
                      DType dtype);

/// `extremum` is Min or Max. The input is read twice, and both reads must give
/// the same bits.
InstrId positionOfExtremum(mlir::OpBuilder &builder, mlir::Location location,
                           MapBuilder &scalars, mlir::Value input, int64_t axis,
                           Opcode extremum);

} // namespace dagplan::fusion
