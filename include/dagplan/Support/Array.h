// Dense arrays in host memory, their sizes, and how messages name them.

#pragma once

#include "dagplan/Support/DType.h"

#include <span>
#include <string>
#include <vector>

namespace dagplan {

/// Refers to a dense array in C order and in this machine's byte order.
struct ArrayView {
  DType dtype;
  std::vector<int64_t> shape;
  std::span<const char> bytes;
};

/// Owns a dense array in C order and in this machine's byte order.
struct Array {
  DType dtype;
  std::vector<int64_t> shape;
  std::vector<char> bytes;

  ArrayView view() const { return {dtype, shape, bytes}; }
};

/// This limit is more than any machine addresses, and small enough that a sum
/// of a few sizes cannot overflow.
constexpr int64_t maxArrayBytes = int64_t{1} << 56;

/// Returns nothing if an extent is negative or the size exceeds the limit.
std::optional<int64_t> checkedBytes(DType dtype,
                                    std::span<const int64_t> shape);

constexpr int64_t alignUp(int64_t value, int64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// Returns a text such as "[3, 4]".
std::string describeShape(std::span<const int64_t> shape);
/// Returns a text such as "float64[3, 4]".
std::string describeArray(DType dtype, std::span<const int64_t> shape);

} // namespace dagplan
