// Stores a large constant that repeats along an axis only once, so that kernels
// read less memory.

#include "dagplan/Compiler/Transforms/Fusion/Constants.h"
#include "dagplan/Compiler/Transforms/Fusion/Passes.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace dagplan::fusion {
#define GEN_PASS_DEF_SHRINKCONSTANTS
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

namespace {

/// A smaller constant stays in the cache.
constexpr size_t minShrunkBytes = 32 << 10;
/// With a shorter last axis, a read that broadcasts would turn a plain sweep
/// into a row group, whose transposes cost more than the constant did.
constexpr int64_t minBroadcastLine = 32;

/// Returns the first layer along `axis`, if all layers have the same bits.
std::optional<std::string> repeatedLayer(StringRef bytes,
                                         ArrayRef<int64_t> shape, size_t axis) {
  size_t blockBytes = bytes.size() / llvm::product_of(shape.take_front(axis));
  size_t layerBytes = blockBytes / shape[axis];
  std::string layer;
  for (size_t start = 0; start < bytes.size(); start += blockBytes) {
    StringRef block = bytes.substr(start, blockBytes);
    if (block.drop_front(layerBytes) != block.drop_back(layerBytes))
      return std::nullopt;
    layer += block.take_front(layerBytes);
  }
  return layer;
}

/// Returns the constant without its repeats, or null if it should stay.
Value withoutRepeats(dag::ConstantOp constant) {
  scalar::ConstantArray array = *constantArray(constant);
  if (array.bytes.size() < minShrunkBytes || !isInexact(array.dtype) ||
      dag::placementMark.of(constant) ||
      !llvm::all_of(constant->getUsers(), llvm::IsaPred<dag::MapOp>))
    return nullptr;
  Shape shape(array.shape);
  std::optional<std::string> kept;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (shape[axis] > 1)
      if (std::optional<std::string> layer =
              repeatedLayer(kept ? *kept : array.bytes, shape, axis)) {
        kept = std::move(layer);
        shape[axis] = 1;
      }
  if (!kept ||
      (llvm::product_of(shape) > 1 && array.shape.back() < minBroadcastLine))
    return nullptr;
  OpBuilder builder(constant);
  Value small =
      createConstant(builder, constant.getLoc(), array.dtype, shape, *kept);
  small.getDefiningOp()->setDiscardableAttrs(
      constant->getDiscardableAttrDictionary());
  return small;
}

struct ShrinkConstantsPass : impl::ShrinkConstantsBase<ShrinkConstantsPass> {
  void runOnOperation() override {
    DenseMap<Value, Value> shrunk;
    llvm::SetVector<Operation *> readers;
    for (auto constant : getOperation().getOps<dag::ConstantOp>())
      if (Value small = withoutRepeats(constant)) {
        shrunk[constant] = small;
        readers.insert_range(constant->getUsers());
      }
    for (Operation *reader : readers) {
      auto map = cast<dag::MapOp>(reader);
      MapBuilder scalars(dag::shapeOf(map));
      auto read = [&](Value array, ArrayRef<InstrId> indices) {
        Value small = shrunk.lookup(array);
        return small ? scalars.read(small, scalars.broadcast(
                                               indices, dag::shapeOf(small)))
                     : scalars.read(array, indices);
      };
      scalars.assignTo(map, scalars.instantiate(map, scalars.indices(), read));
    }
    if (!shrunk.empty())
      eraseDeadNodes(*getOperation().getBody());
  }
};

} // namespace
} // namespace dagplan::fusion
