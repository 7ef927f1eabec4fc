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

/// How closely a product of factors must agree with a matrix.
struct Agreement {
  /// Each entry may be off by `relative` times its entry of `sizes`.
  llvm::ArrayRef<double> sizes;
  double relative;
  /// Whether it is enough that the errors in each row add up to at most twice
  /// what its entries may have.
  bool isByRows;
  /// Whether the factors are rounded to single precision.
  bool isSingle;
};

/// Returns the factors of `matrix`, the outermost first, if some agree with it.
/// Applied from last to first, they overflow only where the terms of the matrix
/// or their sums would. They underflow up to 4,096 times sooner.
std::optional<llvm::SmallVector<Entries, 3>>
findKroneckerFactors(llvm::ArrayRef<double> matrix, KroneckerShape shape,
                     const Agreement &agreement);

} // namespace dagplan::fusion
