#pragma once

#include "dagplan/Support/DType.h"

#include <span>
#include <string>
#include <vector>

namespace dagplan {

/// A dense array in C order and this machine's byte order, owned elsewhere.
struct ArrayView {
  DType dtype;
  std::vector<int64_t> shape;
  std::span<const char> bytes;
};

/// A dense array in C order and this machine's byte order.
struct Array {
  DType dtype;
  std::vector<int64_t> shape;
  std::vector<char> bytes;

  ArrayView view() const { return {dtype, shape, bytes}; }
};

/// More than any machine addresses, and small enough that sums of a few sizes
/// cannot overflow.
constexpr int64_t maxArrayBytes = int64_t{1} << 56;

/// Nothing if an extent is negative or the size exceeds `maxArrayBytes`.
std::optional<int64_t> checkedBytes(DType dtype,
                                    std::span<const int64_t> shape);

constexpr int64_t alignUp(int64_t value, int64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// Such as "[3, 4]".
std::string describeShape(std::span<const int64_t> shape);
/// Such as "float64[3, 4]".
std::string describeArray(DType dtype, std::span<const int64_t> shape);

} // namespace dagplan
