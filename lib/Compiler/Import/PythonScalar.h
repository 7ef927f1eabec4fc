#pragma once

#include "Json.h"

#include "dagplan/Dialect/Dag/Expr.h"

#include <variant>

namespace dagplan::importer {

using Int128 = __int128;

/// A weak literal: a Python bool, int or float. Ints past 128 bits are refused.
using PythonScalar = std::variant<bool, Int128, double>;

/// A number or bool, or "nan", "inf" or "-inf".
std::optional<PythonScalar> parseScalar(const Json &value);

/// Bool, Int64 or Float64.
DType defaultType(const PythonScalar &scalar);
double toDouble(const PythonScalar &scalar);
/// Of a bool or an int.
Int128 toInt128(const PythonScalar &scalar);
/// Whether the integer type `dtype` holds `value`.
bool fits(Int128 value, DType dtype);

/// The Const of `dtype`. Throws an Error if an integer type cannot hold the
/// value exactly.
dag::Instr toConstant(const PythonScalar &scalar, DType dtype);

/// Python's own binary operator, or an Error where Python raises.
PythonScalar applyPython(dag::Opcode op, const PythonScalar &a,
                         const PythonScalar &b);

} // namespace dagplan::importer
