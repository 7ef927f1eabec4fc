// Turns each kind of mapping into a partition or a function, to evaluate it.

#include "dagplan/Format/Placement/Mapping.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Support/Array.h"

#include <algorithm>

namespace dagplan::placement {
namespace {

void expectEqual(std::string_view what, Extents own, Extents given) {
  if (!std::ranges::equal(own, given))
    refuse("mismatch", "the partition is for the ", what, " ",
           describeShape(own), ", not ", describeShape(given));
}

} // namespace

Mapping::Mapping(Callback callback) {
  if (!callback)
    refuse("bad argument", "the mapping's function is null");
  rule = std::move(callback);
}

Mapping Mapping::blocked(int64_t dimension) {
  if (dimension < 0 || dimension >= int64_t{maxRank})
    refuse("out of range", "no tensor has a dimension ", dimension);
  Mapping mapping;
  mapping.rule = Blocked{dimension};
  return mapping;
}

Mapping Mapping::cyclic() { return {}; }

void Mapping::checkGrid(Extents grid) const {
  countPositions(grid);
  if (const auto *partition = std::get_if<Partition>(&rule))
    expectEqual("grid", partition->grid(), grid);
  if (std::holds_alternative<Blocked>(rule) && grid.size() != 1)
    refuse("mismatch", "the blocked mapping needs a grid of one axis, not ",
           describeShape(grid));
}

Partition Mapping::partitionFor(Extents shape, Extents grid) const {
  if (const auto *partition = std::get_if<Partition>(&rule)) {
    expectEqual("shape", partition->shape(), shape);
    return *partition;
  }
  Spec spec(shape.size());
  if (const auto *blocked = std::get_if<Blocked>(&rule)) {
    if (blocked->dimension >= std::ssize(shape))
      refuse("out of range", "the shape ", describeShape(shape),
             " has no dimension ", blocked->dimension);
    spec[blocked->dimension] = {Policy::Blocked};
  } else {
    for (size_t k = 1; k <= std::min(shape.size(), grid.size()); ++k)
      spec[shape.size() - k] = {Policy::Cyclic, int64_t(grid.size() - k)};
  }
  return Partition::fromSpec(shape, grid, spec);
}

Evaluation Mapping::evaluate(Extents shape, Extents grid, int64_t itemBytes,
                             int64_t pageBytes) const {
  countElements(shape);
  checkGrid(grid);
  if (const auto *callback = std::get_if<Callback>(&rule))
    return placement::evaluate(
        [&](Extents index, std::span<int64_t> coordinates) {
          (*callback)(index, shape, grid, coordinates);
        },
        shape, grid, itemBytes, pageBytes);
  return placement::evaluate(partitionFor(shape, grid), itemBytes, pageBytes);
}

} // namespace dagplan::placement
