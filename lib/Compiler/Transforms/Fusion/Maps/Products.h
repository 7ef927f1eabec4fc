// Recognizes a map that multiplies by a constant matrix.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// A map that is one nest of sums, whose term is an entry of a constant float
/// matrix times another factor.
struct ConstantProduct {
  /// The variables of the sums, the outermost first.
  llvm::SmallVector<InstrId, 2> vars;
  /// The read of the matrix. It is an At, and the matrix is not empty.
  Read matrix;
  InstrId other;
};

std::optional<ConstantProduct> matchConstantProduct(dag::MapOp map);

} // namespace dagplan::fusion
