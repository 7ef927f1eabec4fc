// Applies a constant matrix that is a Kronecker product one factor at a time,
// which is known as sum factorization.

#pragma once

#include "Kronecker.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// For each constant that is a folded product A B, the entries of |A| |B|.
using Magnitudes = llvm::DenseMap<mlir::Value, Entries>;

/// Rewrites the products for which that saves much work, if the factors give
/// each entry of the matrix within the error that its sum as written may have.
/// With `fastMath`, each row as a whole may have twice that error instead.
void factorizeSums(mlir::Block &block, const Magnitudes &magnitudes,
                   bool fastMath);

} // namespace dagplan::fusion
