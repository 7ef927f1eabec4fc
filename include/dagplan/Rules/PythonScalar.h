// Python's own numbers and their arithmetic. NumPy calls them weak, because
// they take their dtype from the array that they meet.

#pragma once

#include "dagplan/Rules/Opcodes.h"

#include <variant>

namespace dagplan::rules {

using Int128 = __int128;

/// A Python bool, int or float. An int beyond 128 bits is an Error.
using PythonScalar = std::variant<bool, Int128, double>;

/// Reads decimal digits, which may follow a minus sign.
Int128 parsePythonInt(std::string_view digits);

/// The dtype of the scalar's kind: Bool, Int64 or Float64.
DType defaultType(const PythonScalar &scalar);
/// The dtype that `numpy.asarray` gives, which is UInt64 for a large int.
DType asArrayType(const PythonScalar &scalar);

double toDouble(const PythonScalar &scalar);
/// The scalar must be a bool, an int or a whole float.
Int128 toInt128(const PythonScalar &scalar);
/// Whether the integer type `dtype` holds `value`.
bool fits(Int128 value, DType dtype);

/// Converts to `dtype`, and returns the integer or the bits of the float as a
/// double. Throws an Error if an integer type cannot hold the value exactly.
int64_t encodeScalar(const PythonScalar &scalar, DType dtype);

/// Applies an opcode that is a PythonOperator. Throws where Python raises.
PythonScalar applyPython(Opcode op, const PythonScalar &a,
                         const PythonScalar &b);

/// Returns the attribute `real` or `imag`, for the opcode of that name.
PythonScalar complexPart(Opcode op, const PythonScalar &scalar);

} // namespace dagplan::rules
