// Writes a scatter as a gather, so that it needs no atomic operations and each
// row takes its values in a fixed order, or prepares it for a CPU's loop.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Returns the indices as a constant, or null if they are not known.
mlir::Value knownIndices(mlir::OpBuilder &builder, dag::ScatterOp op);

/// Returns the result of a scatter that adds floats or complex numbers, as its
/// array plus another scatter's totals. Those are in double precision, so the
/// values of a row are added up as accurately as the terms of any sum.
mlir::Value addThroughTotals(mlir::OpBuilder &builder, dag::ScatterOp op);

/// Returns the element of the op's result at the indices of `scalars`, and
/// creates the arrays that it reads with `builder`. The result must not be
/// empty. An index that is out of range is clamped, so the caller must check.
InstrId gatherScattered(mlir::OpBuilder &builder, MapBuilder &scalars,
                        dag::ScatterOp op);

} // namespace dagplan::fusion
