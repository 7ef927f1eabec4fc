#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// A map that is one nest of sums of a constant float matrix's entries times
/// anything else.
struct ConstantProduct {
  /// Outermost first.
  llvm::SmallVector<InstrId, 2> vars;
  /// An At of the constant, which is not empty.
  Read matrix;
  InstrId other;
};

std::optional<ConstantProduct> matchConstantProduct(dag::MapOp map);

} // namespace dagplan::fusion
