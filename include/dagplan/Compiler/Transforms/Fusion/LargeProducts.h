// Recognizes the matrix products and contractions that a CPU computes in
// blocks, as a BLAS does, and not in a row group.

#pragma once

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Some axes of a product's result, or some of its sums, taken as one long
/// axis.
struct JointAxis {
  /// The Index or the Var of each.
  Indices variables;
  Shape extents;

  int64_t size() const { return llvm::product_of(extents); }
};

/// For each of `batches`, a sum over `depth` of a factor that varies along
/// `rows` times one that varies along `columns`. The columns are the last axes
/// of the result.
struct LargeProduct {
  /// This holds the instructions that the other members name.
  MapBuilder scalars;
  InstrId left = 0, right = 0;
  JointAxis batches, rows, columns, depth;
};

std::optional<LargeProduct> matchLargeProduct(dag::MapOp map,
                                              const codegen::Machine &machine);

} // namespace dagplan::fusion
