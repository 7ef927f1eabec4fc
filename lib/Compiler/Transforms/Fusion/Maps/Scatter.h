// Writes a scatter as a gather, so that it needs no atomic operations and each
// row takes its values in a fixed order.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Returns the element of the op's result at the indices of `scalars`, and
/// creates the arrays that it reads with `builder`. The result must not be
/// empty. An index that is out of range is clamped, so the caller must check.
InstrId gatherScattered(mlir::OpBuilder &builder, MapBuilder &scalars,
                        dag::ScatterOp op);

} // namespace dagplan::fusion
