#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Which position of a grid owns each element and each page of a tensor. Shapes
/// and grids are in C order. Every fault is an Error that starts with its
/// cause.
namespace dagplan::placement {

enum class Policy : uint8_t { Whole, Blocked, Cyclic, BlockCyclic };

/// How one dimension is dealt out along one axis of the grid.
struct Split {
  Policy policy = Policy::Whole;
  int64_t axis = 0;
  /// For BlockCyclic.
  int64_t block = 0;

  /// The consecutive indices of one owner, for an axis of extent `parts`.
  int64_t blockFor(int64_t extent, int64_t parts) const;
  bool operator==(const Split &) const = default;
};

/// One entry for each dimension.
using Spec = std::vector<Split>;

/// Of a text such as "blocked(0),whole,block_cyclic(1,4)".
Spec parseSpec(std::string_view text);
std::string printSpec(const Spec &spec);

/// Of decimal numbers with commas between them, such as "2,3", or of "".
std::vector<int64_t> parseIntegers(std::string_view text);

/// Splits one dimension, and leaves the others whole.
Spec splitOnly(size_t rank, size_t dimension, Split split);

} // namespace dagplan::placement
