// Copies an array in the longest runs that are contiguous in both layouts.

#include "dagplan/Runtime/Core/LayoutConverter.h"

#include <algorithm>
#include <cstring>

using dagplan::format::Layout;

namespace dagplan::runtime {

/// A position along one axis, tracked without a division for each element.
class LayoutConverter::Cursor {
public:
  explicit Cursor(const Strides &strides) : strides(strides) {}

  int64_t offset() const { return tileOffset + index * strides.inTile; }
  int64_t leftInTile() const { return strides.tile - index; }

  /// `count` must be at most `leftInTile()`.
  void advance(int64_t count) {
    index += count;
    if (index == strides.tile) {
      index = 0;
      tileOffset += strides.betweenTiles;
    }
  }

private:
  Strides strides;
  int64_t tileOffset = 0, index = 0;
};

std::vector<LayoutConverter::Strides>
LayoutConverter::stridesOf(int64_t itemBytes, std::span<const int64_t> shape,
                           const Layout &layout) {
  // A dense array is one tile.
  std::span<const int64_t> tile = layout.isDense() ? shape : layout.tile;
  std::vector<Strides> strides(shape.size());
  int64_t stride = itemBytes;
  for (size_t axis = shape.size(); axis-- > 0; stride *= tile[axis])
    strides[axis] = {tile[axis], stride, 0};
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis].betweenTiles = stride;
    stride *= (shape[axis] - 1) / tile[axis] + 1;
  }
  return strides;
}

LayoutConverter::LayoutConverter(DType dtype, std::span<const int64_t> shape,
                                 const Layout &from, const Layout &to)
    : itemBytes(itemSize(dtype)), toBytes(storedBytes(dtype, shape, to)),
      padded(toBytes != storedBytes(dtype, shape, Layout::dense())) {
  if (from == to || toBytes == 0)
    return;
  std::vector<Strides> source = stridesOf(itemBytes, shape, from);
  std::vector<Strides> target = stridesOf(itemBytes, shape, to);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (shape[axis] > 1 || axis + 1 == shape.size())
      axes.push_back({shape[axis], source[axis], target[axis]});
}

void LayoutConverter::convert(const char *from, char *to) const {
  if (!reorders()) {
    std::copy_n(from, toBytes, to);
    return;
  }
  if (padded)
    std::memset(to, 0, toBytes);
  convertAxis(0, from, to);
}

void LayoutConverter::convertAxis(size_t axis, const char *from,
                                  char *to) const {
  Cursor source(axes[axis].from), target(axes[axis].to);
  bool innermost = axis + 1 == axes.size();
  for (int64_t left = axes[axis].extent; left > 0;) {
    // Along the last axis, both layouts are contiguous within their tiles.
    int64_t run =
        innermost ? std::min({left, source.leftInTile(), target.leftInTile()})
                  : 1;
    if (!innermost)
      convertAxis(axis + 1, from + source.offset(), to + target.offset());
    else if (run * itemBytes == sizeof(double)) // The compiler inlines this.
      std::memcpy(to + target.offset(), from + source.offset(), sizeof(double));
    else
      std::memcpy(to + target.offset(), from + source.offset(),
                  run * itemBytes);
    source.advance(run);
    target.advance(run);
    left -= run;
  }
}

} // namespace dagplan::runtime
