// Fits a Kronecker product of small matrices to a large one.

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <optional>
#include <vector>

namespace dagplan::fusion {

/// The shape of a Kronecker product of `count` factors of one shape, as the
/// operators of a tensor-product element have.
struct KroneckerShape {
  int64_t count, rows, columns;

  /// Returns nothing unless both extents are powers with this exponent.
  static std::optional<KroneckerShape> of(int64_t count, int64_t allRows,
                                          int64_t allColumns);
};

/// The entries of a matrix in C order.
using Entries = std::vector<double>;

/// Returns the factors whose product is close to `matrix` in the sense of least
/// squares, the outermost first. The last has the scale of the matrix, and the
/// largest entry of each other one is about 1. If they are applied from last to
/// first, no partial sum then underflows unless the matrix's own terms do.
llvm::SmallVector<Entries, 3> fitKronecker(llvm::ArrayRef<double> matrix,
                                           KroneckerShape shape);

Entries multiplyKronecker(llvm::ArrayRef<Entries> factors,
                          KroneckerShape shape);

} // namespace dagplan::fusion
