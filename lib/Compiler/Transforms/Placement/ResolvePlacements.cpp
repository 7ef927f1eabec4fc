// Checks the placements that a graph asks for, and brings them to one form.

#include "dagplan/Compiler/Transforms/Placement/Passes.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Format/Placement/Partition.h"

using namespace mlir;

namespace dagplan::placement {
#define GEN_PASS_DEF_RESOLVEPLACEMENTS
#include "dagplan/Compiler/Transforms/Placement/Passes.h.inc"

namespace {

/// Returns the node's layout tile, or nothing if it has no well-formed one.
ArrayRef<int64_t> tileOf(Operation *op) {
  dag::LayoutAttr layout = dag::layoutMark.of(op);
  if (!layout || !layout.getTile())
    return {};
  ArrayRef<int64_t> tile = layout.getTile();
  return llvm::all_of(tile, [](int64_t n) { return n > 0; })
             ? tile
             : ArrayRef<int64_t>();
}

/// A spec for a tiled node can have an entry for each axis of the grid of tiles
/// and then of the tile. This restates it for the axes of the array, because
/// the node is not always stored in tiles.
Spec untile(Spec spec, ArrayRef<int64_t> tile) {
  if (llvm::any_of(ArrayRef(spec).drop_front(tile.size()),
                   [](Split split) { return split.policy != Policy::Whole; }))
    fail("a tile has one owner, so its own axes must be whole");
  spec.resize(tile.size());
  for (auto [split, extent] : llvm::zip_equal(spec, tile))
    if (split.policy == Policy::Cyclic || split.policy == Policy::BlockCyclic)
      split = {
          Policy::BlockCyclic, split.axis,
          checkedProduct(split.blockFor(1, 1), extent, "a block of tiles")};
  return spec;
}

void resolve(Operation *op, StringAttr text, ArrayRef<int64_t> grid) {
  // An empty array has one owner, but its spec must make sense all the same.
  auto shape =
      llvm::map_to_vector(dag::shapeOf(op->getResult(0)),
                          [](int64_t n) { return std::max<int64_t>(n, 1); });
  Spec spec = shape.empty() && text.empty() ? Spec() : parseSpec(text.strref());
  if (ArrayRef<int64_t> tile = tileOf(op);
      tile.size() == shape.size() && spec.size() == 2 * shape.size())
    spec = untile(spec, tile);
  checkLength(spec, shape);
  if (shape.empty() || grid.empty() || countPositions(grid) == 1)
    return;
  Partition::fromSpec(shape, grid, spec);
  Builder builder(op);
  dag::placementMark.set(op, builder.getStringAttr(printSpec(spec)));
  dag::storedMark.set(op, builder.getUnitAttr());
}

struct ResolvePlacementsPass
    : impl::ResolvePlacementsBase<ResolvePlacementsPass> {
  using Base::Base;

  void runOnOperation() override {
    WalkResult result = getOperation().walk([&](Operation *op) {
      try {
        if (StringAttr spec = dag::placementMark.take(op))
          resolve(op, spec, *devices);
      } catch (const Error &error) {
        emitError(op->getLoc(), "placement: ") << error.what();
        return WalkResult::interrupt();
      }
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan::placement
