// Keeps long single-precision sums accurate.

#pragma once

#include "dagplan/Compiler/Scalar/Simplifier.h"

namespace dagplan::scalar {

/// Finishes a kernel's expression. A single-precision sum that may have very
/// many terms is cut into short blocks, whose sums are added in double
/// precision. Call this after the kernel is vectorized, so that the terms keep
/// their vectors and their fused multiplications.
Expr finishWithLongSumsInBlocks(Simplifier &kernel,
                                llvm::ArrayRef<InstrId> results);

} // namespace dagplan::scalar
