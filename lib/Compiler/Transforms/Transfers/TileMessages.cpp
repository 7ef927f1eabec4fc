#include "dagplan/Compiler/Analysis/Materialization.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::transfers {
#define GEN_PASS_DEF_TILEMESSAGES
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

/// The grid of tiles and then the tile, whose C order is the tiled layout.
/// Nothing for an end that has no tile, or if the dialect has no such array.
std::optional<Shape> tiledShape(Operation *end, Value array) {
  auto tile = dag::endTileMark.of(end);
  if (!tile || end->hasAttr(plan::wholeShapeAttrName) ||
      dag::sizeOf(array) == 0 ||
      tile.size() != std::ssize(dag::shapeOf(array)) ||
      llvm::any_of(tile.asArrayRef(), [](int64_t size) { return size < 1; }))
    return std::nullopt;
  Shape shape;
  for (auto [extent, size] :
       llvm::zip_equal(dag::shapeOf(array), tile.asArrayRef()))
    shape.push_back(llvm::divideCeilSigned(extent, size));
  llvm::append_range(shape, tile.asArrayRef());
  if (!dag::isArrayType(cast<ShapedType>(array.getType()).clone(shape)))
    return std::nullopt;
  return shape;
}

void recordWholeShape(Operation *end, ArrayRef<int64_t> shape) {
  end->setDiscardableAttr(plan::wholeShapeAttrName,
                          DenseI64ArrayAttr::get(end->getContext(), shape));
}

Value createTiled(dag::SendOp send, ArrayRef<int64_t> shape) {
  Value array = send.getData();
  MapBuilder draft(shape);
  Indices indices;
  InstrId isInside = draft.integer(1, DType::Bool);
  for (auto [axis, extent] : llvm::enumerate(dag::shapeOf(array))) {
    auto inTile = static_cast<int64_t>(axis + shape.size() / 2);
    InstrId index = draft.scaleAdd(draft.index(int64_t(axis)), shape[inTile],
                                   draft.index(inTile));
    isInside = draft.binary(Opcode::And, isInside,
                            draft.binaryWith(Opcode::Lt, index, extent));
    indices.push_back(draft.clamp(index, extent));
  }
  InstrId value = draft.read(array, indices);
  OpBuilder builder(send);
  return draft.create(
      builder, array.getLoc(),
      draft.select(isInside, value, draft.integer(0, dag::dtypeOf(array))));
}

/// The tiled array is now what is in memory for the sake of the sends.
void unmarkIfOnlySent(Operation *producer) {
  auto reasons = dag::materializedMark.of(producer);
  if (reasons && reasons.size() == 1 &&
      reasons[0] ==
          StringAttr::get(producer->getContext(), reasonName(Reason::Sent)) &&
      llvm::none_of(producer->getUsers(), llvm::IsaPred<dag::SendOp>))
    dag::materializedMark.take(producer);
}

void tileReceive(dag::RecvOp recv, ArrayRef<int64_t> shape) {
  MapBuilder draft(dag::shapeOf(recv));
  recordWholeShape(recv, draft.shape());
  recv.getResult().setType(recv.getType().clone(shape));
  Indices indices;
  for (Opcode op : {Opcode::FloorDiv, Opcode::Mod})
    for (auto [index, size] :
         llvm::zip_equal(draft.indices(), shape.take_back(shape.size() / 2)))
      indices.push_back(draft.binaryWith(op, index, size));
  OpBuilder builder(recv.getContext());
  builder.setInsertionPointAfter(recv);
  dag::MapOp whole =
      draft.create(builder, recv.getLoc(), draft.read(recv, indices));
  recv.getResult().replaceAllUsesExcept(whole, whole);
}

struct TileMessagesPass : impl::TileMessagesBase<TileMessagesPass> {
  void runOnOperation() override {
    DenseMap<std::pair<Value, Attribute>, Value> tiled;
    for (auto send : getOperation().getOps<dag::SendOp>()) {
      Value array = send.getData();
      std::optional<Shape> shape = tiledShape(send, array);
      if (!shape || !array.getDefiningOp<dag::MapOp>())
        continue;
      Value &shared = tiled[{array, dag::endTileMark.of(send)}];
      if (!shared)
        shared = createTiled(send, *shape);
      send.getDataMutable().assign(shared);
      recordWholeShape(send, dag::shapeOf(array));
      unmarkIfOnlySent(array.getDefiningOp());
    }
    for (auto recv : getOperation().getOps<dag::RecvOp>())
      if (std::optional<Shape> shape = tiledShape(recv, recv);
          shape && llvm::all_of(recv->getUsers(), llvm::IsaPred<dag::MapOp>))
        tileReceive(recv, *shape);
  }
};

} // namespace
} // namespace dagplan::transfers
