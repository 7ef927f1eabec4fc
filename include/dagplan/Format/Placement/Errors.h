// How placement refuses bad input, and arithmetic that is safe from overflow.

#pragma once

#include "dagplan/Support/Fail.h"

namespace dagplan::placement {

/// Throws an Error that starts with its cause;
/// docs/reference/placement-library.md lists them.
template <typename... Parts>
[[noreturn]] void refuse(std::string_view cause, const Parts &...parts) {
  fail(cause, ": ", parts...);
}

/// Returns `a * b`. If it overflows, the error calls the product `what`.
inline int64_t checkedProduct(int64_t a, int64_t b, std::string_view what) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product))
    refuse("size overflow", what, " is above 2^63-1");
  return product;
}

/// Needs a >= 0 and b > 0, and cannot overflow.
constexpr int64_t divideUp(int64_t a, int64_t b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

} // namespace dagplan::placement
