// The library functions of real numbers, such as exp and pow, as expressions.
//
// Each is defined once, from operations that IEEE 754 rounds in one way. Code
// for any vector width, code for a GPU and the evaluation of constants all
// follow that definition, so they give the same bits.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

#include <optional>

namespace dagplan::scalar {

/// The code of one function. In its expressions, operand k is argument k, and
/// an At reads `routineTable()`.
struct Routine {
  /// The first result is the function's value. If there is a `rare`, a second
  /// result tells for which arguments the value must come from that instead.
  dag::Expr usual;
  /// This slow path is too long to inline, and is safe for any arguments.
  std::optional<dag::Expr> rare;
};

/// Returns the routine of a library function, or of Abs, which here takes the
/// two parts of a complex number. `type` is a float type. Without `hasFma` the
/// routine has no MulAdd, and its last bits differ.
const Routine &routineFor(dag::Opcode op, DType type, bool hasFma);

/// The constants that routines look up by a computed index.
llvm::ArrayRef<double> routineTable();

} // namespace dagplan::scalar
