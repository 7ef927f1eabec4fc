#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

namespace dagplan::scalar {

/// Applies an instruction of one or two arguments, a Cast or a Select to lists
/// of values encoded as a Const's `imm`. Fails, and leaves the work to the
/// kernels, where the plan-time answer is not sure to be theirs: for complex
/// numbers, float remainders, and floats cast beyond an integer's range.
[[nodiscard]] bool apply(dag::Opcode op, DType type, DType argType,
                         llvm::ArrayRef<const int64_t *> args,
                         llvm::MutableArrayRef<int64_t> results);

/// What a reduction with `op` gives for no elements, as a Const.
dag::Instr reductionIdentity(dag::Opcode op, DType type);

/// The cost of an instruction on one element, where an addition costs 1.
int64_t costOf(const dag::Instr &instr);

} // namespace dagplan::scalar
