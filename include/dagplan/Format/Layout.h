// The order of an array's elements in memory, which is dense or tiled.

#pragma once

#include "dagplan/Support/DType.h"

#include <span>
#include <string>
#include <vector>

namespace dagplan::format {

/// A tiled array is a C-order grid of C-order tiles, and the tiles at its far
/// edges are padded.
struct Layout {
  /// The tile has one extent for each axis, or none for dense C order.
  std::vector<int64_t> tile;

  static Layout dense() { return {}; }
  bool isDense() const { return tile.empty(); }
  auto operator<=>(const Layout &) const = default;
};

/// Returns the layout with this tile, or the dense one if the tile neither
/// moves nor pads anything. Throws `invalid_layout` if it does not suit the
/// array.
Layout tiledLayout(DType dtype, std::span<const int64_t> shape,
                   std::span<const int64_t> tile);

/// Counts the padding too. Throws an Error if the shape or layout is invalid.
int64_t storedBytes(DType dtype, std::span<const int64_t> shape,
                    const Layout &layout);

/// Returns "dense", or a text such as "tile [4, 1]".
std::string describeLayout(const Layout &layout);

} // namespace dagplan::format
