// Checks the layouts that a graph asks for, and records them on the sends and
// receives, which are the only ops that they affect.

#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

#include "dagplan/Solvers/Transfers/Planner.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;
using dagplan::format::Layout;

namespace dagplan::transfers {
#define GEN_PASS_DEF_RESOLVELAYOUTS
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

/// Throws an Error unless the layout suits the array.
Layout layoutFor(Value array, dag::LayoutAttr asked) {
  return asked.getTile()
             ? format::tiledLayout(dag::dtypeOf(array), dag::shapeOf(array),
                                   asked.getTile().asArrayRef())
             : Layout::dense();
}

class LayoutResolver {
public:
  /// An op must be visited after the ops that define its operands.
  void visit(Operation *op) {
    // Most ops are maps without attributes, for which this saves the look-ups.
    if (isa<dag::MapOp>(op) && op->getRawDictionaryAttrs().empty())
      return;
    if (dag::LayoutAttr layout = dag::layoutMark.take(op))
      layouts[op->getResult(0)] = layoutFor(op->getResult(0), layout);
    else if (auto index = dyn_cast<dag::IndexOp>(op))
      inheritFromWhole(index);

    if (dag::StagingAttr staging = dag::stagingMark.take(op);
        staging && staging.getLayout())
      setTile(op, dag::stagingTileMark,
              layoutFor(cast<dag::SendOp>(op).getData(), staging.getLayout()));
    auto end = dyn_cast<dag::MessageOpInterface>(op);
    Layout own = end ? layouts.lookup(end.getPayload()) : Layout::dense();
    if (!own.isDense())
      setTile(op, dag::endTileMark, own);
  }

private:
  static void setTile(Operation *op, auto mark, const Layout &layout) {
    mark.set(op, DenseI64ArrayAttr::get(op->getContext(), layout.tile));
  }

  /// A slice keeps the layout of its array if it cuts no tile.
  void inheritFromWhole(dag::IndexOp op) {
    Value whole = op.getInput();
    if (!layouts.contains(whole))
      return;
    SmallVector<int64_t> start;
    for (Attribute entry : op.getIndex()) {
      auto slice = dyn_cast<DenseI64ArrayAttr>(entry);
      if (!slice || slice[2] != 1)
        return;
      start.push_back(slice[0]);
    }
    format::Buffer array{.dtype = dag::dtypeOf(whole),
                         .shape = dag::shapeOf(whole).vec(),
                         .layout = layouts.lookup(whole)};
    layouts[op] = layoutOfBlock(array, start, dag::shapeOf(op));
  }

  DenseMap<Value, Layout> layouts;
};

struct ResolveLayoutsPass : impl::ResolveLayoutsBase<ResolveLayoutsPass> {
  void runOnOperation() override {
    LayoutResolver resolver;
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      try {
        resolver.visit(op);
      } catch (const Error &error) {
        return op->emitError(error.what());
      }
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan::transfers
