// Expresses the tiled layout of a message as a map, so that kernels convert it
// and the runtime needs no copy.

#include "dagplan/Compiler/Analysis/Materialization.h"
#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"
#include "dagplan/Compiler/Transforms/Transfers/Passes.h"

using namespace mlir;
using namespace dagplan::fusion;

namespace dagplan::transfers {
#define GEN_PASS_DEF_TILEMESSAGES
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

namespace {

/// Returns the extents of the grid of tiles and then of the tile. An array of
/// that shape in C order has the tiled layout. Returns nothing if the send or
/// receive has no tile, or if that shape is too large for an array.
std::optional<Shape> tiledShape(Operation *end, Value array) {
  auto tile = dag::endTileMark.of(end);
  if (!tile || plan::wholeShapeMark.of(end) || dag::sizeOf(array) == 0 ||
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
  plan::wholeShapeMark.set(end,
                           DenseI64ArrayAttr::get(end->getContext(), shape));
}

/// Creates a map that puts the send's array in tiles, padded with zeros.
Value createTiled(dag::SendOp send, ArrayRef<int64_t> shape) {
  Value array = send.getData();
  MapBuilder map(shape);
  Indices indices;
  InstrId isInside = map.integer(1, DType::Bool);
  for (auto [axis, extent] : llvm::enumerate(dag::shapeOf(array))) {
    auto inTile = static_cast<int64_t>(axis + shape.size() / 2);
    InstrId index = map.scaleAdd(map.index(int64_t(axis)), shape[inTile],
                                 map.index(inTile));
    isInside = map.binary(Opcode::And, isInside,
                          map.binaryWith(Opcode::Lt, index, extent));
    indices.push_back(map.clamp(index, extent));
  }
  InstrId value = map.read(array, indices);
  OpBuilder builder(send);
  return map.create(
      builder, array.getLoc(),
      map.select(isInside, value, map.integer(0, dag::dtypeOf(array))));
}

/// A node need not be stored for the sake of sends that take its tiled form.
void unmarkIfOnlySent(Operation *producer) {
  auto reasons = dag::materializedMark.of(producer);
  if (reasons && reasons.size() == 1 &&
      reasons[0] ==
          StringAttr::get(producer->getContext(), reasonName(Reason::Sent)) &&
      llvm::none_of(producer->getUsers(), llvm::IsaPred<dag::SendOp>))
    dag::materializedMark.take(producer);
}

void tileReceive(dag::RecvOp recv, ArrayRef<int64_t> shape) {
  MapBuilder map(dag::shapeOf(recv));
  recordWholeShape(recv, map.shape());
  recv.getResult().setType(recv.getType().clone(shape));
  Indices indices;
  for (Opcode op : {Opcode::FloorDiv, Opcode::Mod})
    for (auto [index, size] :
         llvm::zip_equal(map.indices(), shape.take_back(shape.size() / 2)))
      indices.push_back(map.binaryWith(op, index, size));
  OpBuilder builder(recv.getContext());
  builder.setInsertionPointAfter(recv);
  dag::MapOp whole =
      map.create(builder, recv.getLoc(), map.read(recv, indices));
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
