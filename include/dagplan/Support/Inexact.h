// Reads elements of floating-point and complex arrays, and writes them and
// their positions for messages.

#pragma once

#include "dagplan/Support/Array.h"

#include <cmath>
#include <complex>

namespace dagplan {

/// Holds a value of any inexact dtype exactly.
using Inexact = std::complex<double>;

enum class Finiteness : uint8_t { Finite, Infinite, Nan };

/// A complex number is NaN if either part is, and otherwise infinite if either
/// part is.
inline Finiteness finitenessOf(Inexact value) {
  if (std::isfinite(value.real()) && std::isfinite(value.imag()))
    return Finiteness::Finite;
  return std::isnan(value.real()) || std::isnan(value.imag())
             ? Finiteness::Nan
             : Finiteness::Infinite;
}

/// Returns the element at a position in C order. `dtype` must be inexact.
Inexact inexactAt(DType dtype, const char *data, int64_t position);

/// Returns the shortest text that gives the value back, as Python writes it.
std::string describeInexact(DType dtype, Inexact value);

/// Returns a text such as "element [3, 4] of ", or "" for a scalar.
std::string describeElementOf(std::span<const int64_t> shape, int64_t position);

} // namespace dagplan
