// Which position of a grid owns each element of a tensor. As in CuTe's layouts,
// an index is split into digits, called leaves. Those of the place mode choose
// the position, and those of the local mode count the elements within it.

#pragma once

#include "dagplan/Format/Placement/Spec.h"

#include <array>
#include <optional>
#include <span>

namespace dagplan::placement {

using Extents = std::span<const int64_t>;

constexpr size_t maxLeaves = 16, maxGridRank = 4;
/// Each dimension has one local leaf, and each axis adds at most one more.
constexpr size_t maxRank = maxLeaves - maxGridRank;
constexpr int64_t maxPositions = 1 << 16;

/// These check the extents, and give their product.
int64_t countElements(Extents shape);
int64_t countPositions(Extents grid);

void checkLength(const Spec &spec, Extents shape);

/// Returns the row-major position of `coordinates`. If they are not within
/// `extents`, the error calls them `what`.
int64_t linearIndex(Extents coordinates, Extents extents,
                    std::string_view what);

/// A digit of the index into the padded tensor.
struct Leaf {
  static constexpr int64_t noAxis = -1;

  int64_t extent = 1, stride = 0;
  /// In the place mode, the digit is the coordinate on this axis of the grid.
  int64_t axis = noAxis;

  bool operator==(const Leaf &) const = default;
};

/// Gives each element of a tensor one position of a grid. It is a trivially
/// copyable value, so a kernel can take it as an argument.
class Partition {
public:
  static Partition fromSpec(Extents shape, Extents grid, const Spec &spec);
  static Partition fromLeaves(Extents shape, Extents paddedShape, Extents grid,
                              std::span<const Leaf> placeMode,
                              std::span<const Leaf> localMode);

  Extents shape() const { return trueExtents.view(); }
  Extents paddedShape() const { return paddedExtents.view(); }
  Extents grid() const { return gridExtents.view(); }
  /// The last leaf of a mode is the fastest.
  std::span<const Leaf> placeMode() const { return placeLeaves.view(); }
  std::span<const Leaf> localMode() const { return localLeaves.view(); }

  /// Returns the position that owns the element at an index without padding.
  int64_t owner(Extents index) const;
  /// Returns where a position's first element lies in the padded tensor.
  int64_t offset(int64_t position) const;
  /// Returns how many elements each position has, padding included.
  int64_t localSize() const;
  /// Returns the index of a position's `j`-th element, or nothing for padding.
  std::optional<std::vector<int64_t>> element(int64_t position,
                                              int64_t j) const;
  /// Returns how far apart the positions of neighbours along a grid axis are.
  int64_t positionStride(int64_t axis) const;

private:
  template <typename T, size_t Capacity>
  struct List {
    void assign(std::span<const T> values) {
      size = 0;
      for (const T &value : values)
        items[size++] = value;
    }
    std::span<const T> view() const { return {items.data(), size}; }

    std::array<T, Capacity> items{};
    size_t size = 0;
  };

  Partition() = default;

  List<int64_t, maxRank> trueExtents, paddedExtents;
  List<int64_t, maxGridRank> gridExtents;
  List<Leaf, maxLeaves> placeLeaves, localLeaves;
};

static_assert(std::is_trivially_copyable_v<Partition>);

/// Returns the leaves of both modes whose extent is above 1, by rising stride.
std::vector<Leaf> digitsOf(const Partition &partition);

} // namespace dagplan::placement
