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
SmallVector<int64_t> tileOf(Operation *op) {
  auto layout = op->getAttrOfType<DictionaryAttr>(dag::layoutMark.name);
  auto extents = layout ? layout.getAs<ArrayAttr>("tile") : nullptr;
  SmallVector<int64_t> tile;
  for (Attribute entry : extents ? extents.getValue() : ArrayRef<Attribute>()) {
    auto extent = dyn_cast<IntegerAttr>(entry);
    if (!extent || !extent.getType().isSignlessInteger(64) ||
        extent.getInt() < 1)
      return {};
    tile.push_back(extent.getInt());
  }
  return tile;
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

void resolve(Operation *op, Attribute attr, ArrayRef<int64_t> grid) {
  auto text = dyn_cast<StringAttr>(attr);
  if (!text)
    refuse("malformed spec", "expected a string");
  if (op->getNumResults() != 1 || !dag::isArrayType(op->getResultTypes()[0]))
    fail("only an array has one");
  // An empty array has one owner, but its spec must make sense all the same.
  auto shape =
      llvm::map_to_vector(dag::shapeOf(op->getResult(0)),
                          [](int64_t n) { return std::max<int64_t>(n, 1); });
  Spec spec = shape.empty() && text.empty() ? Spec() : parseSpec(text.strref());
  if (SmallVector<int64_t> tile = tileOf(op);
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
    auto name = StringAttr::get(&getContext(), dag::placementMark.name);
    WalkResult result = getOperation().walk([&](Operation *op) {
      if (!op->getDiscardableAttr(name))
        return WalkResult::advance();
      try {
        resolve(op, op->removeDiscardableAttr(name), *devices);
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
