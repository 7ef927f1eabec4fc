// Loads inexact elements at any alignment, and formats them.

#include "dagplan/Support/Inexact.h"

#include "dagplan/Support/Fail.h"

#include <array>
#include <cassert>
#include <charconv>
#include <cstring>

namespace dagplan {
namespace {

template <typename T>
double loadPart(const char *data, int64_t position) {
  T value;
  std::memcpy(&value, data + position * sizeof(T), sizeof(T));
  return value;
}

std::string describePart(DType dtype, double value) {
  if (std::isnan(value))
    return "nan";
  std::array<char, 32> digits{};
  char *first = digits.data(), *last = first + digits.size();
  return {first, realType(dtype) == DType::Float32
                     ? std::to_chars(first, last, float(value)).ptr
                     : std::to_chars(first, last, value).ptr};
}

} // namespace

Inexact inexactAt(DType dtype, const char *data, int64_t position) {
  assert(isInexact(dtype));
  auto part = [&](int64_t k) {
    return realType(dtype) == DType::Float32 ? loadPart<float>(data, k)
                                             : loadPart<double>(data, k);
  };
  return isComplex(dtype) ? Inexact(part(2 * position), part(2 * position + 1))
                          : Inexact(part(position));
}

std::string describeInexact(DType dtype, Inexact value) {
  std::string real = describePart(dtype, value.real());
  if (isComplex(dtype)) {
    std::string imag = describePart(dtype, value.imag());
    return concat("(", real, imag.starts_with('-') ? "" : "+", imag, "j)");
  }
  bool isWhole = real.find_first_not_of("-0123456789") == std::string::npos;
  return isWhole ? real + ".0" : real;
}

std::string describeElementOf(std::span<const int64_t> shape,
                              int64_t position) {
  std::vector<int64_t> indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    indices[axis] = position % shape[axis];
  return shape.empty() ? ""
                       : concat("element ", describeShape(indices), " of ");
}

} // namespace dagplan
