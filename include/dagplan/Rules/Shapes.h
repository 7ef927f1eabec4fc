// The types of arrays, their limits, and NumPy's broadcasting. Every function
// in Rules throws an Error that is worded for the author of the array program.

#pragma once

#include "dagplan/Support/DType.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <span>

namespace dagplan::rules {

/// The axes of an array and the nesting of reductions are limited so that the
/// loop variables of an expression fit a 64-bit set. Kernels add one level.
constexpr int64_t maxAxes = 32;
constexpr int64_t maxReductionLevels = 31;

/// The largest size of an array. An empty axis counts as 1 here, so that no
/// stride can overflow.
constexpr int64_t maxTensorBytes = int64_t{1} << 48;

using ShapeRef = std::span<const int64_t>;

/// A shape that needs no allocation, as one is made for each node of a graph.
/// It has room for two valid shapes, so a rule can build its result first and
/// check the number of axes afterwards.
class Shape {
public:
  Shape() = default;
  explicit Shape(ShapeRef extents) { insert(0, extents); }

  size_t size() const { return axes; }
  const int64_t *begin() const { return storage.data(); }
  const int64_t *end() const { return begin() + axes; }
  int64_t &operator[](size_t axis) {
    assert(axis < axes);
    return storage[axis];
  }

  void insert(size_t axis, ShapeRef extents) {
    assert(axis <= axes && axes + extents.size() <= storage.size());
    int64_t *place = storage.data() + axis;
    axes += extents.size();
    std::shift_right(place, storage.data() + axes, std::ssize(extents));
    std::ranges::copy(extents, place);
  }
  void insert(size_t axis, int64_t extent) { insert(axis, {&extent, 1}); }
  void append(int64_t extent) { insert(axes, extent); }

private:
  size_t axes = 0;
  std::array<int64_t, 2 * maxAxes> storage;
};

/// The type of an operand. It is within the limits, and does not own its shape.
struct TypeRef {
  DType dtype;
  ShapeRef shape;
};
using TypeRefs = std::span<const TypeRef>;

/// The type of a result. The constructor checks the limits.
struct ArrayType {
  ArrayType(DType dtype, ShapeRef shape);
  operator TypeRef() const { return {dtype, shape}; }

  DType dtype;
  Shape shape;
};

/// Whether the shape has no negative extent, and is within the limits.
bool isValidShape(DType dtype, ShapeRef shape);

/// Whether an array of shape `from` can be broadcast to exactly `to`.
bool broadcastsTo(ShapeRef from, ShapeRef to);

/// Broadcasts `shape` with `other` in place. If they do not fit together, this
/// returns false and leaves `shape` as it was.
bool broadcastWith(Shape &shape, ShapeRef other);

} // namespace dagplan::rules
