// Builds the nodes of NumPy's elementwise functions. Each function throws an
// Error where NumPy raises.

#pragma once

#include "dagplan/Array/Node.h"
#include "dagplan/Rules/PythonScalar.h"

#include <complex>

namespace dagplan::array {

/// An array, or one of Python's own numbers.
using Term = std::variant<NodeRef, rules::PythonScalar, std::complex<double>>;

/// Returns a scalar of this dtype, as NumPy's `float32(2)` is one. The node can
/// only be an argument of the functions below.
NodeRef createLiteral(DType dtype, const void *bytes);

NodeRef apply(rules::Opcode op, const Term &a);
/// It throws std::overflow_error for a Python int that the dtype cannot hold.
NodeRef apply(rules::Opcode op, const Term &a, const Term &b);
NodeRef where(const Term &condition, const Term &a, const Term &b);
/// Converts as `astype` does, and broadcasts to `type`.
NodeRef convert(const Term &a, rules::TypeRef type);

} // namespace dagplan::array
