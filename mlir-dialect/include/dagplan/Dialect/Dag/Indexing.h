#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "llvm/Support/Error.h"

namespace dagplan::dag {

/// The k of the index entry "$k", or nothing for any other entry.
std::optional<unsigned> indexOperand(mlir::Attribute entry);

/// The axes of a `dag.index`'s result are those of its slices, in order, with
/// `shape` inserted at `position`.
struct AdvancedAxes {
  int64_t position = 0;
  /// The index arrays' shapes, broadcast together; empty if there are none.
  llvm::SmallVector<int64_t> shape;
};

/// For entries that are each valid. Fails if the arrays do not broadcast.
llvm::Expected<AdvancedAxes> advancedAxes(mlir::ValueRange operands,
                                          mlir::ArrayAttr index);
AdvancedAxes advancedAxes(IndexOp op);

} // namespace dagplan::dag
