// A spec says how each dimension of a tensor is split over a grid of positions.
// Shapes and grids are in C order. Every Error starts with its cause.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dagplan::placement {

enum class Policy : uint8_t { Whole, Blocked, Cyclic, BlockCyclic };

/// Says how one dimension is distributed along one axis of the grid.
struct Split {
  Policy policy = Policy::Whole;
  int64_t axis = 0;
  /// Only BlockCyclic uses this.
  int64_t block = 0;

  /// Returns how many consecutive indices an owner gets, among `parts` owners.
  int64_t blockFor(int64_t extent, int64_t parts) const;
  bool operator==(const Split &) const = default;
};

/// A spec has one entry for each dimension.
using Spec = std::vector<Split>;

/// Parses a text such as "blocked(0),whole,block_cyclic(1,4)".
Spec parseSpec(std::string_view text);
std::string printSpec(const Spec &spec);

/// Parses decimal numbers with commas between them, such as "2,3", or "".
std::vector<int64_t> parseIntegers(std::string_view text);

/// Splits one dimension, and leaves the others whole.
Spec splitOnly(size_t rank, size_t dimension, Split split);

} // namespace dagplan::placement
