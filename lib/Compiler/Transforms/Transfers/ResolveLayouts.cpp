#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

#include "dagplan/Solvers/Transfers/Planner.h"
#include "dagplan/Support/Fail.h"

using namespace mlir;
using dagplan::format::Layout;

namespace dagplan::transfers {
#define GEN_PASS_DEF_RESOLVELAYOUTS
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

bool isWord(Attribute attr, StringRef word) {
  auto text = dyn_cast<StringAttr>(attr);
  return text && text == word;
}

bool isExtent(Attribute attr) {
  auto number = dyn_cast<IntegerAttr>(attr);
  return number && number.getType().isSignlessInteger(64);
}

/// `attr` mirrors the graph's JSON.
Layout parseLayout(Attribute attr, Value array) {
  if (isWord(attr, "dense"))
    return Layout::dense();
  auto fields = dyn_cast<DictionaryAttr>(attr);
  auto extents =
      fields && fields.size() == 1 ? fields.getAs<ArrayAttr>("tile") : nullptr;
  if (!extents || !llvm::all_of(extents, isExtent))
    fail(R"(invalid_layout: expected "dense" or {"tile": [integers]})");
  auto tile =
      llvm::map_to_vector(extents.getAsRange<IntegerAttr>(),
                          [](IntegerAttr extent) { return extent.getInt(); });
  return format::tiledLayout(dag::dtypeOf(array), dag::shapeOf(array), tile);
}

class LayoutResolver {
public:
  /// Operands come first.
  void visit(Operation *op) {
    if (isa<dag::MapOp>(op) && op->getRawDictionaryAttrs().empty())
      return;
    if (Attribute layout = dag::layoutMark.take(op)) {
      if (op->getNumResults() != 1 ||
          !dag::isArrayType(op->getResultTypes()[0]))
        fail("invalid_layout: only an array has a layout");
      layouts[op->getResult(0)] = parseLayout(layout, op->getResult(0));
    } else if (auto index = dyn_cast<dag::IndexOp>(op)) {
      inheritFromWhole(index);
    }

    auto send = dyn_cast<dag::SendOp>(op);
    if (Attribute staging = dag::stagingMark.take(op)) {
      if (!send)
        fail("invalid_layout: only a send has a staging");
      if (!isWord(staging, "auto"))
        setTile(op, dag::stagingTileMark.name,
                parseLayout(staging, send.getData()));
    }
    if (!send && !isa<dag::RecvOp>(op))
      return;
    Layout own =
        layouts.lookup(send ? Value(send.getData()) : op->getResult(0));
    if (!own.isDense())
      setTile(op, dag::endTileMark.name, own);
  }

private:
  static void setTile(Operation *op, StringRef name, const Layout &layout) {
    op->setDiscardableAttr(
        name, DenseI64ArrayAttr::get(op->getContext(), layout.tile));
  }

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
