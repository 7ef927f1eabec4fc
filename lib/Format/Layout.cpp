// Validates layout tiles, and computes padded sizes.

#include "dagplan/Format/Layout.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>

namespace dagplan::format {
namespace {

int64_t tiledBytes(DType dtype, std::span<const int64_t> shape,
                   std::span<const int64_t> tile) {
  auto refuse = [&](std::string_view fault) {
    fail("invalid_layout: the tile ", describeShape(tile), " of ",
         describeArray(dtype, shape), " ", fault);
  };
  if (tile.size() != shape.size())
    refuse("has the wrong number of axes");
  std::vector<int64_t> factors(tile.begin(), tile.end());
  for (size_t axis = 0; axis < tile.size(); ++axis) {
    if (tile[axis] < 1)
      refuse("has a size below 1");
    factors.push_back(shape[axis] <= 0 ? shape[axis]
                                       : (shape[axis] - 1) / tile[axis] + 1);
  }
  std::optional<int64_t> bytes = checkedBytes(dtype, factors);
  if (!bytes)
    refuse("makes its padded size overflow");
  return bytes.value_or(0);
}

} // namespace

Layout tiledLayout(DType dtype, std::span<const int64_t> shape,
                   std::span<const int64_t> tile) {
  int64_t bytes = tiledBytes(dtype, shape, tile);
  // Elements move when a tile is thick along one axis, and there are several
  // tiles along a later one.
  bool thick = false, moves = false;
  for (size_t axis = 0; axis < tile.size(); ++axis) {
    moves |= thick && tile[axis] < shape[axis];
    thick |= tile[axis] > 1;
  }
  if (bytes == 0 || (!moves && bytes == checkedBytes(dtype, shape)))
    return Layout::dense();
  return {{tile.begin(), tile.end()}};
}

int64_t storedBytes(DType dtype, std::span<const int64_t> shape,
                    const Layout &layout) {
  std::optional<int64_t> bytes = checkedBytes(dtype, shape);
  if (!bytes)
    fail("the size of ", describeArray(dtype, shape),
         " is negative or overflows");
  return layout.isDense() ? *bytes : tiledBytes(dtype, shape, layout.tile);
}

std::string describeLayout(const Layout &layout) {
  return layout.isDense() ? "dense" : "tile " + describeShape(layout.tile);
}

} // namespace dagplan::format
