// Three ways to count owners: in closed form for a spec, row by row for general
// leaves, and element by element for a function.

#include "dagplan/Format/Placement/OwnerCounter.h"

#include "dagplan/Format/Placement/Errors.h"

#include <algorithm>

namespace dagplan::placement {
namespace {

/// Index i has the coordinate (i / block) mod parts.
struct Dimension {
  int64_t extent, block = extent, parts = 1, positionStride = 1;

  bool isSplit() const { return parts > 1; }

  /// Counts the indices below some `x` that have the coordinate `g`.
  struct Below {
    int64_t inRounds, rest, block;
    int64_t operator()(int64_t g) const {
      return inRounds + std::clamp<int64_t>(rest - g * block, 0, block);
    }
  };
  Below below(int64_t x) const {
    return {x / (block * parts) * block, x % (block * parts), block};
  }
};

/// Counts in closed form, for a tensor that is split dimension by dimension.
class SplitCounter final : public OwnerCounter {
public:
  SplitCounter(std::span<const Dimension> given, int64_t positions)
      : counts(positions) {
    for (const Dimension &dimension : given)
      if (!dimension.isSplit() && !levels.empty() && !levels.back().isSplit())
        levels.back() = {{levels.back().extent * dimension.extent}};
      else
        levels.push_back({dimension});
    std::vector<int64_t> owned(positions, 1);
    for (size_t d = levels.size(); d-- > 0;) {
      Level &level = levels[d];
      level.inner = elements;
      elements *= level.extent;
      level.ownedInner = owned;
      Dimension::Below all = level.below(level.extent);
      for (int64_t q = 0; q < positions; ++q) {
        level.coordinates.push_back(q / level.positionStride % level.parts);
        owned[q] *= all(level.coordinates[q]);
      }
    }
    int64_t outer = 1;
    for (size_t d = 0; d < levels.size(); outer *= levels[d++].extent)
      if (levels[d].extent > levels[d].block && levels[d].isSplit()) {
        changingLevels = d + 1;
        stretches = outer * divideUp(levels[d].extent, levels[d].block);
      }
  }

  Stretch stretchAt(int64_t element) override {
    Stretch stretch{0, elements};
    int64_t start = 0;
    for (const Level &level : std::span(levels).first(changingLevels)) {
      int64_t index = (element - start) / level.inner;
      if (level.isSplit()) {
        int64_t blocks = index / level.block;
        stretch.owner += blocks % level.parts * level.positionStride;
        stretch.end =
            start +
            level.inner * std::min(level.extent, (blocks + 1) * level.block);
      }
      start += index * level.inner;
    }
    return stretch;
  }

  void count(int64_t begin, int64_t end, int64_t itemBytes,
             Tally &tally) override {
    addBefore(end, 1);
    addBefore(begin, -1);
    for (int64_t q = 0; q < std::ssize(counts); ++q)
      if (counts[q] != 0)
        tally.add(q, std::exchange(counts[q], 0) * itemBytes);
  }

private:
  struct Level : Dimension {
    /// These count the elements under one index: all, and those of each
    /// position.
    int64_t inner = 1;
    std::vector<int64_t> ownedInner, coordinates;
  };

  /// Adds `sign` times each position's elements before `element`. At each level
  /// they are those with the same outer indices and a lower index there, so
  /// only positions that own those outer indices get any.
  void addBefore(int64_t element, int64_t sign) {
    bool isEveryone = true;
    for (const Level &level : levels) {
      if (element == 0)
        return;
      Dimension::Below below = level.below(element / level.inner);
      element %= level.inner;
      int64_t own = below.rest / level.block;
      size_t candidates = isEveryone ? counts.size() : matching.size();
      matching.resize(candidates);
      size_t kept = 0;
      for (size_t k = 0; k < candidates; ++k) {
        size_t q = isEveryone ? k : matching[k];
        counts[q] += sign * below(level.coordinates[q]) * level.ownedInner[q];
        matching[kept] = q;
        kept += level.coordinates[q] == own ? 1 : 0;
      }
      matching.resize(kept);
      isEveryone = false;
    }
  }

  std::vector<Level> levels;
  /// The owner does not depend on the indices of the later levels.
  size_t changingLevels = 0;
  int64_t elements = 1;
  std::vector<int64_t> counts;
  std::vector<size_t> matching;
};

/// Returns the dimensions if each place leaf lies within a dimension of its
/// own. The leaves of a spec always do.
std::optional<std::vector<Dimension>> asSplits(const Partition &partition) {
  std::vector<Dimension> dimensions;
  int64_t outerStride = countElements(partition.paddedShape());
  size_t found = 0;
  std::vector<Leaf> digits = digitsOf(partition);
  std::erase_if(digits, [](Leaf leaf) { return leaf.axis == Leaf::noAxis; });
  for (size_t d = 0; d < partition.shape().size(); ++d) {
    int64_t stride = outerStride / partition.paddedShape()[d];
    Dimension dimension{partition.shape()[d]};
    auto leaf = std::ranges::find_if(digits, [&](const Leaf &leaf) {
      return leaf.stride % stride == 0 &&
             outerStride % (leaf.stride * leaf.extent) == 0;
    });
    if (leaf != digits.end()) {
      dimension = {dimension.extent, leaf->stride / stride, leaf->extent,
                   partition.positionStride(leaf->axis)};
      ++found;
    }
    dimensions.push_back(dimension);
    outerStride = stride;
  }
  return found == digits.size() ? std::optional(dimensions) : std::nullopt;
}

/// The padded tensor is itself split dimension by dimension once its leaves are
/// taken as its dimensions. The true elements lie in it as separate rows.
class LeafCounter final : public OwnerCounter {
public:
  explicit LeafCounter(const Partition &partition)
      : partition(partition), padded(leavesAsDimensions(partition),
                                     countPositions(partition.grid())) {
    Extents shape = partition.shape();
    for (size_t d = shape.size(); d-- > 0;) {
      rowLength *= shape[d];
      if (shape[d] != partition.paddedShape()[d])
        break;
    }
    rows = countElements(shape) / rowLength;
    stretches = std::min(padded.stretches, INT64_MAX - rows) + rows;
  }

  Stretch stretchAt(int64_t element) override {
    int64_t at = paddedIndex(element);
    Stretch stretch = padded.stretchAt(at);
    return {stretch.owner,
            element + std::min(stretch.end - at, restOfRow(element))};
  }

  void count(int64_t begin, int64_t end, int64_t itemBytes,
             Tally &tally) override {
    while (begin < end) {
      int64_t at = paddedIndex(begin);
      int64_t length = std::min(end - begin, restOfRow(begin));
      padded.count(at, at + length, itemBytes, tally);
      begin += length;
    }
  }

private:
  static std::vector<Dimension> leavesAsDimensions(const Partition &partition) {
    std::vector<Dimension> dimensions;
    for (const Leaf &leaf : digitsOf(partition))
      dimensions.push_back(
          leaf.axis == Leaf::noAxis
              ? Dimension{leaf.extent}
              : Dimension{leaf.extent, 1, leaf.extent,
                          partition.positionStride(leaf.axis)});
    std::ranges::reverse(dimensions);
    return dimensions;
  }

  int64_t restOfRow(int64_t element) const {
    return rowLength - element % rowLength;
  }

  int64_t paddedIndex(int64_t element) const {
    int64_t linear = 0, stride = 1;
    for (size_t d = partition.shape().size(); d-- > 0;) {
      linear += element % partition.shape()[d] * stride;
      element /= partition.shape()[d];
      stride *= partition.paddedShape()[d];
    }
    return linear;
  }

  Partition partition;
  SplitCounter padded;
  int64_t rowLength = 1;
};

class FunctionCounter final : public OwnerCounter {
public:
  FunctionCounter(const OwnerFunction &owner, Extents shape, Extents grid)
      : owner(owner), shape(shape), grid(grid), index(shape.size()),
        coordinates(grid.size()) {}

  Stretch stretchAt(int64_t element) override {
    int64_t rest = element;
    for (size_t d = shape.size(); d-- > 0; rest /= shape[d])
      index[d] = rest % shape[d];
    // A coordinate that the function leaves out is then out of range.
    std::ranges::fill(coordinates, -1);
    owner(index, coordinates);
    return {linearIndex(coordinates, grid, "the mapping's answer"),
            element + 1};
  }

  void count(int64_t begin, int64_t end, int64_t itemBytes,
             Tally &tally) override {
    for (; begin < end; ++begin)
      tally.add(stretchAt(begin).owner, itemBytes);
  }

private:
  const OwnerFunction &owner;
  Extents shape, grid;
  std::vector<int64_t> index, coordinates;
};

} // namespace

std::unique_ptr<OwnerCounter> makeOwnerCounter(const Partition &partition) {
  if (auto dimensions = asSplits(partition))
    return std::make_unique<SplitCounter>(*dimensions,
                                          countPositions(partition.grid()));
  return std::make_unique<LeafCounter>(partition);
}

std::unique_ptr<OwnerCounter> makeOwnerCounter(const OwnerFunction &owner,
                                               Extents shape, Extents grid) {
  return std::make_unique<FunctionCounter>(owner, shape, grid);
}

} // namespace dagplan::placement
