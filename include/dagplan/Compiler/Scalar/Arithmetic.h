// Computes scalar operations at plan time, and says what they cost and how they
// may be rearranged.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

namespace dagplan::scalar {

/// Applies an operation to lists of values, each encoded as the `imm` of a
/// Const, with the result that a kernel with FMA would give. It returns false
/// where the two might differ: for complex numbers, Mod and FloorDiv of
/// floats, and floats that are cast beyond an integer's range.
[[nodiscard]] bool apply(dag::Opcode op, DType type, DType argType,
                         llvm::ArrayRef<const int64_t *> args,
                         llvm::MutableArrayRef<int64_t> results);

/// Whether a target without FMA gives other bits than `apply` does.
bool dependsOnFma(const dag::Instr &instr);

/// Whether a Reduce may take its terms in any order. A product of floats may
/// not, since another order can overflow where the written one does not.
bool mayReorder(const dag::Instr &reduce);

/// Whether a Reduce is a sum whose additions may fuse with a multiplication.
bool sumsProducts(const dag::Expr &expr, const dag::Instr &reduce);

/// Returns the Const that a reduction with `op` gives for no elements.
dag::Instr reductionIdentity(dag::Opcode op, DType type);

/// The cost of an instruction on one element, where an addition costs 1.
int64_t costOf(const dag::Instr &instr);

} // namespace dagplan::scalar
