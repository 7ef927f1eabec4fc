// Reorders an array's elements between dense and tiled layouts on the host.

#pragma once

#include "dagplan/Format/Layout.h"

namespace dagplan::runtime {

/// Copies arrays of one dtype and shape from one layout to another.
class LayoutConverter {
public:
  LayoutConverter(DType dtype, std::span<const int64_t> shape,
                  const format::Layout &from, const format::Layout &to);

  /// Whether the conversion is more than a plain copy.
  bool reorders() const { return !axes.empty(); }
  int64_t targetBytes() const { return toBytes; }

  /// Zeroes the target's padding, and allocates nothing.
  void convert(const char *from, char *to) const;

  /// The addressing of one axis: the extent of a layout tile, and the strides
  /// in bytes within a tile and from one tile to the next.
  struct Strides {
    int64_t tile, inTile, betweenTiles;
  };
  /// The array must not be empty.
  static std::vector<Strides> stridesOf(int64_t itemBytes,
                                        std::span<const int64_t> shape,
                                        const format::Layout &layout);

private:
  struct Axis {
    int64_t extent;
    Strides from, to;
  };
  class Cursor;

  void convertAxis(size_t axis, const char *from, char *to) const;

  /// The last axis and all others that are longer than 1. There are fewer than
  /// 64 such axes, which bounds the recursion.
  std::vector<Axis> axes;
  int64_t itemBytes, toBytes;
  bool padded;
};

} // namespace dagplan::runtime
