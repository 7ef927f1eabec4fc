#pragma once

#include "dagplan/Compiler/Scalar/Simplifier.h"

namespace dagplan::scalar {

/// Finishes a kernel's expression. A single-precision running total that may
/// take very many terms is cut into short blocks, whose sums are added in
/// double precision. This comes after the choice of lanes, so the terms keep
/// their vectors and their fused multiplications.
Expr finishWithLongSumsInBlocks(Simplifier &kernel,
                                llvm::ArrayRef<InstrId> results);

} // namespace dagplan::scalar
