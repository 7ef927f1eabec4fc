#pragma once

#include "dagplan/Format/Layout.h"

namespace dagplan::runtime {

/// Copies arrays of one dtype and shape from one layout to another.
class LayoutConverter {
public:
  LayoutConverter(DType dtype, std::span<const int64_t> shape,
                  const format::Layout &from, const format::Layout &to);

  /// Otherwise it is a plain copy.
  bool reorders() const { return !axes.empty(); }
  int64_t targetBytes() const { return toBytes; }

  /// Zeroes the target's padding, and allocates nothing.
  void convert(const char *from, char *to) const;

  /// How one layout moves along one axis, in bytes.
  struct Strides {
    int64_t tile, inTile, betweenTiles;
  };
  /// Of an array that has elements.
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

  /// The last, and the others that are longer than 1: fewer than 64.
  std::vector<Axis> axes;
  int64_t itemBytes, toBytes;
  bool padded;
};

} // namespace dagplan::runtime
