// Builds partitions from specs or leaves, validates them, and maps between
// elements and positions.

#include "dagplan/Format/Placement/Partition.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Support/Array.h"

#include <algorithm>
#include <utility>

namespace dagplan::placement {
namespace {

int64_t checkedCount(Extents extents, std::string_view kind, size_t limit) {
  if (extents.empty() || extents.size() > limit)
    refuse("unsupported rank", "a ", kind, " has 1 to ", limit,
           " dimensions, found ", extents.size());
  if (std::ranges::min(extents) < 1)
    refuse(concat(kind, " extent below 1"), describeShape(extents));
  int64_t count = 1;
  for (int64_t extent : extents)
    count = checkedProduct(count, extent, "the product of the extents");
  return count;
}

int64_t extentOfAxis(Extents grid, int64_t axis) {
  if (axis < 0 || axis >= std::ssize(grid))
    refuse("grid axis out of range", "the grid ", describeShape(grid),
           " has no axis ", axis);
  return grid[axis];
}

void checkMode(std::span<const Leaf> mode, bool isPlace) {
  std::string_view name = isPlace ? "place" : "local";
  if (mode.size() > maxLeaves)
    refuse("bad leaf", "the ", name, " mode has ", mode.size(),
           " leaves, and the limit is ", maxLeaves);
  for (const Leaf &leaf : mode) {
    if (leaf.extent < 1 || leaf.stride < 0)
      refuse("bad leaf", "a ", name, " leaf has extent ", leaf.extent,
             " and stride ", leaf.stride);
    if ((leaf.axis != Leaf::noAxis) != isPlace)
      refuse("bad leaf", "a ", name, " leaf has ", isPlace ? "no" : "an",
             " axis");
  }
}

void checkAxes(Extents grid, std::span<const Leaf> placeMode) {
  std::array<bool, maxGridRank> isUsed{};
  for (const Leaf &leaf : placeMode) {
    int64_t parts = extentOfAxis(grid, leaf.axis);
    if (std::exchange(isUsed[leaf.axis], true))
      refuse("grid axis used twice", "axis ", leaf.axis);
    if (leaf.extent != parts)
      refuse("leaf and grid disagree", "a leaf of extent ", leaf.extent,
             " is on axis ", leaf.axis, " of the grid ", describeShape(grid));
  }
  for (size_t axis = 0; axis < grid.size(); ++axis)
    if (grid[axis] > 1 && !isUsed[axis])
      refuse("grid axis unused", "nothing is split over axis ", axis,
             " of the grid ", describeShape(grid));
}

void checkCover(std::span<const Leaf> digits, int64_t paddedElements) {
  int64_t product = 1;
  for (const Leaf &digit : digits)
    product =
        checkedProduct(product, digit.extent, "the product of the leaves");
  int64_t covered = 1;
  for (const Leaf &digit : digits) {
    if (digit.stride != covered)
      refuse("not an exact cover", "a leaf has stride ", digit.stride,
             " where the leaves below it cover ", covered, " elements");
    covered *= digit.extent;
  }
  if (product != paddedElements)
    refuse("not an exact cover", "the leaves cover ", product, " of ",
           paddedElements, " padded elements");
}

} // namespace

int64_t countElements(Extents shape) {
  return checkedCount(shape, "tensor", maxRank);
}

int64_t countPositions(Extents grid) {
  int64_t positions = checkedCount(grid, "grid", maxGridRank);
  if (positions > maxPositions)
    refuse("too large", "the grid has ", positions,
           " positions, and the limit is ", maxPositions);
  return positions;
}

void checkLength(const Spec &spec, Extents shape) {
  if (spec.size() != shape.size())
    refuse("spec length differs from rank", "the shape ", describeShape(shape),
           " needs ", shape.size(), " entries, found ", spec.size());
}

int64_t linearIndex(Extents coordinates, Extents extents,
                    std::string_view what) {
  if (!std::ranges::equal(coordinates, extents, [](int64_t at, int64_t extent) {
        return at >= 0 && at < extent;
      }))
    refuse("out of range", what, " ", describeShape(coordinates),
           " is not within ", describeShape(extents));
  int64_t linear = 0;
  for (size_t d = 0; d < extents.size(); ++d)
    linear = linear * extents[d] + coordinates[d];
  return linear;
}

std::vector<Leaf> digitsOf(const Partition &partition) {
  std::vector<Leaf> digits;
  for (auto mode : {partition.placeMode(), partition.localMode()})
    std::ranges::copy_if(mode, std::back_inserter(digits),
                         [](const Leaf &leaf) { return leaf.extent > 1; });
  std::ranges::sort(digits, {}, &Leaf::stride);
  return digits;
}

Partition Partition::fromSpec(Extents shape, Extents grid, const Spec &spec) {
  countElements(shape);
  countPositions(grid);
  checkLength(spec, shape);

  // Start at the last dimension, because the other strides build on its size.
  std::vector<int64_t> padded(shape.size());
  std::vector<Leaf> place, local;
  int64_t stride = 1;
  for (size_t d = shape.size(); d-- > 0;) {
    const Split &split = spec[d];
    bool isSplit = split.policy != Policy::Whole;
    int64_t parts = isSplit ? extentOfAxis(grid, split.axis) : 1;
    int64_t block = split.blockFor(shape[d], parts);
    int64_t round = checkedProduct(block, parts, "the block times the axis");
    int64_t rounds = divideUp(shape[d], round);
    padded[d] = checkedProduct(rounds, round, "a padded extent");
    int64_t next = checkedProduct(stride, padded[d], "the padded size");
    if (isSplit)
      place.push_back({parts, block * stride, split.axis});
    if (split.policy != Policy::Cyclic)
      local.push_back({block, stride});
    if (split.policy == Policy::Cyclic || split.policy == Policy::BlockCyclic)
      local.push_back({rounds, round * stride});
    stride = next;
  }
  std::ranges::reverse(place);
  std::ranges::reverse(local);
  // A spec that names an axis too often may have too many leaves as well.
  checkAxes(grid, place);
  return fromLeaves(shape, padded, grid, place, local);
}

Partition Partition::fromLeaves(Extents shape, Extents paddedShape,
                                Extents grid, std::span<const Leaf> placeMode,
                                std::span<const Leaf> localMode) {
  countElements(shape);
  countPositions(grid);
  if (!std::ranges::equal(shape, paddedShape, std::less_equal()))
    refuse("true shape outside padded shape", describeShape(shape),
           " does not fit into ", describeShape(paddedShape));
  int64_t paddedElements = countElements(paddedShape);
  checkMode(placeMode, true);
  checkMode(localMode, false);
  checkAxes(grid, placeMode);

  Partition partition;
  partition.trueExtents.assign(shape);
  partition.paddedExtents.assign(paddedShape);
  partition.gridExtents.assign(grid);
  partition.placeLeaves.assign(placeMode);
  partition.localLeaves.assign(localMode);
  checkCover(digitsOf(partition), paddedElements);
  return partition;
}

int64_t Partition::positionStride(int64_t axis) const {
  int64_t stride = 1;
  for (int64_t extent : grid().subspan(axis + 1))
    stride *= extent;
  return stride;
}

int64_t Partition::owner(Extents index) const {
  linearIndex(index, shape(), "the index");
  int64_t linear = linearIndex(index, paddedShape(), "the index");
  int64_t position = 0;
  for (const Leaf &leaf : placeMode())
    if (leaf.extent > 1)
      position +=
          linear / leaf.stride % leaf.extent * positionStride(leaf.axis);
  return position;
}

int64_t Partition::offset(int64_t position) const {
  if (position < 0 || position >= countPositions(grid()))
    refuse("out of range", "the grid ", describeShape(grid()),
           " has no position ", position);
  int64_t offset = 0;
  for (const Leaf &leaf : placeMode())
    offset += position / positionStride(leaf.axis) % leaf.extent * leaf.stride;
  return offset;
}

int64_t Partition::localSize() const {
  return countElements(paddedShape()) / countPositions(grid());
}

std::optional<std::vector<int64_t>> Partition::element(int64_t position,
                                                       int64_t j) const {
  int64_t linear = offset(position);
  if (j < 0 || j >= localSize())
    refuse("out of range", "a position has ", localSize(),
           " elements, and no element ", j);
  for (size_t k = localMode().size(); k-- > 0;) {
    const Leaf &leaf = localMode()[k];
    linear += j % leaf.extent * leaf.stride;
    j /= leaf.extent;
  }
  std::vector<int64_t> index(shape().size());
  for (size_t d = index.size(); d-- > 0; linear /= paddedShape()[d]) {
    index[d] = linear % paddedShape()[d];
    if (index[d] >= shape()[d])
      return std::nullopt;
  }
  return index;
}

} // namespace dagplan::placement
