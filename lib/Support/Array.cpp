// Computes the sizes of arrays without overflow, and words their shapes.

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Wording.h"

#include <algorithm>

namespace dagplan {

std::optional<int64_t> checkedBytes(DType dtype,
                                    std::span<const int64_t> shape) {
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }))
    return std::nullopt;
  if (std::ranges::find(shape, 0) != shape.end())
    return 0;
  int64_t bytes = itemSize(dtype);
  for (int64_t extent : shape)
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > maxArrayBytes)
      return std::nullopt;
  return bytes;
}

std::string describeShape(std::span<const int64_t> shape) {
  return concat("[", joined(shape), "]");
}

std::string describeArray(DType dtype, std::span<const int64_t> shape) {
  return std::string(dtypeName(dtype)) + describeShape(shape);
}

} // namespace dagplan
