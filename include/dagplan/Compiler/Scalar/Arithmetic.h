#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

namespace dagplan::scalar {

/// Applies an operation to lists of values encoded as a Const's `imm`, as a
/// kernel with FMA would. Fails, and leaves the work to the kernels, where the
/// plan-time answer is not sure to be theirs: for complex numbers, float
/// remainders, and floats cast beyond an integer's range.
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

/// What a reduction with `op` gives for no elements, as a Const.
dag::Instr reductionIdentity(dag::Opcode op, DType type);

/// The cost of an instruction on one element, where an addition costs 1.
int64_t costOf(const dag::Instr &instr);

} // namespace dagplan::scalar
