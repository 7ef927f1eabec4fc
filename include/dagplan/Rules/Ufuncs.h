// Chooses the dtypes in which NumPy 2 computes an elementwise function or a
// reduction. Each function throws an Error where NumPy raises.

#pragma once

#include "dagplan/Rules/PythonScalar.h"

namespace dagplan::rules {

/// An argument as promotion sees it: an array's dtype, or a Python scalar.
using Argument = std::variant<DType, PythonScalar>;

/// The array's dtype, or the scalar's `defaultType`.
DType typeOf(const Argument &argument);

/// The dtype in which two arguments meet, as they do in `numpy.where`.
DType commonType(const Argument &a, const Argument &b);

/// NumPy's inner loop, which converts the arguments to `argType` and applies
/// `op`. Where nothing is left to compute, `op` is Cast if the result is the
/// converted argument, and Const if it is zero.
struct Loop {
  Opcode op;
  DType argType, resultType;
};

Loop chooseLoop(Opcode op, DType type);
Loop chooseLoop(Opcode op, const Argument &a, const Argument &b);

/// The dtype of a sum or product of elements of `type`.
DType sumType(DType type);

/// Chooses the loop for "sum", "prod", "min", "max", "all" or "any" of elements
/// of `type`. Returns nothing for any other name.
std::optional<Loop> chooseReduction(std::string_view name, DType type);

/// Refuses a negative constant exponent in a power of signed integers.
void checkExponent(DType type, int64_t exponent);

} // namespace dagplan::rules
