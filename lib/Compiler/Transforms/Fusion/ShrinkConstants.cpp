// Stores the repeated layers and lines of a large constant only once, so that
// kernels read less memory.

#include "dagplan/Compiler/Scalar/Scopes.h"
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

/// What stands in for a constant.
struct Shrunk {
  /// It is broadcast along the axes on which the constant repeats.
  Value values;
  /// If this is set, `values` has only the distinct lines along the last axis,
  /// and this has the number of the one that belongs at each other position.
  Value lineNumbers;
};

/// Looking lines up pays if the array exceeds the caches and a kernel's vectors
/// run along them. In the rows of a mesh, each lane would need another line.
bool isLargeGrid(ArrayRef<int64_t> shape, size_t bytes) {
  constexpr size_t minBytes = 4 << 20;
  constexpr int64_t minExtent = 32, minLineOfMatrix = 256;
  return bytes >= minBytes && shape.size() > 1 &&
         *llvm::min_element(shape) >= minExtent &&
         (shape.size() > 2 || shape.back() >= minLineOfMatrix);
}

/// Keeps each distinct line once, if that leaves at most a quarter, as in a
/// medium that consists of a few materials. A reduction does better with the
/// whole array, whose axes it can join and whose blocks it can pack.
std::optional<Shrunk> withDistinctLines(dag::ConstantOp constant,
                                        const scalar::ConstantArray &array) {
  auto reduces = [](Operation *reader) {
    return scalar::hasReduction(exprOf(cast<dag::MapOp>(reader)));
  };
  if (!isLargeGrid(array.shape, array.bytes.size()) ||
      llvm::any_of(constant->getUsers(), reduces))
    return std::nullopt;
  size_t lineBytes = array.shape.back() * itemSize(array.dtype);
  size_t maxLines =
      std::min<size_t>(array.bytes.size() / lineBytes / 4, UINT16_MAX + 1);
  DenseMap<StringRef, uint16_t> known;
  std::vector<uint16_t> numbers;
  std::string lines;
  for (size_t start = 0; start < array.bytes.size(); start += lineBytes) {
    StringRef line = array.bytes.substr(start, lineBytes);
    auto [entry, isNew] = known.try_emplace(line, known.size());
    if (known.size() > maxLines)
      return std::nullopt;
    if (isNew)
      lines += line;
    numbers.push_back(entry->second);
  }
  OpBuilder builder(constant);
  StringRef table(reinterpret_cast<const char *>(numbers.data()),
                  numbers.size() * sizeof(uint16_t));
  return Shrunk{createConstant(builder, constant.getLoc(), array.dtype,
                               {std::ssize(known), array.shape.back()}, lines),
                createConstant(builder, constant.getLoc(), DType::UInt16,
                               array.shape.drop_back(), table)};
}

/// Returns the constant without its repeats, or nothing if it should stay.
std::optional<Shrunk> withoutRepeats(dag::ConstantOp constant) {
  scalar::ConstantArray array = *constantArray(constant);
  if (array.bytes.size() < minShrunkBytes || !isInexact(array.dtype) ||
      dag::placementMark.of(constant) ||
      !llvm::all_of(constant->getUsers(), llvm::IsaPred<dag::MapOp>))
    return std::nullopt;
  Shape shape(array.shape);
  std::optional<std::string> kept;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (shape[axis] > 1)
      if (std::optional<std::string> layer =
              repeatedLayer(kept ? *kept : array.bytes, shape, axis)) {
        kept = std::move(layer);
        shape[axis] = 1;
      }
  if (!kept)
    return withDistinctLines(constant, array);
  if (llvm::product_of(shape) > 1 && array.shape.back() < minBroadcastLine)
    return std::nullopt;
  OpBuilder builder(constant);
  return Shrunk{
      createConstant(builder, constant.getLoc(), array.dtype, shape, *kept)};
}

InstrId readShrunk(MapBuilder &scalars, const Shrunk &shrunk,
                   ArrayRef<InstrId> indices) {
  ArrayRef<int64_t> shape = dag::shapeOf(shrunk.values);
  if (!shrunk.lineNumbers)
    return scalars.read(shrunk.values, scalars.broadcast(indices, shape));
  InstrId line =
      scalars.read(shrunk.lineNumbers, indices.drop_back(), {0, shape[0] - 1});
  return scalars.read(shrunk.values,
                      {scalars.cast(line, DType::Int64), indices.back()});
}

struct ShrinkConstantsPass : impl::ShrinkConstantsBase<ShrinkConstantsPass> {
  void runOnOperation() override {
    DenseMap<Value, Shrunk> shrunk;
    llvm::SetVector<Operation *> readers;
    for (auto constant : getOperation().getOps<dag::ConstantOp>())
      if (std::optional<Shrunk> small = withoutRepeats(constant)) {
        small->values.getDefiningOp()->setDiscardableAttrs(
            constant->getDiscardableAttrDictionary());
        shrunk[constant] = *small;
        readers.insert_range(constant->getUsers());
      }
    for (Operation *reader : readers) {
      auto map = cast<dag::MapOp>(reader);
      MapBuilder scalars(dag::shapeOf(map));
      auto read = [&](Value array, ArrayRef<InstrId> indices) {
        auto found = shrunk.find(array);
        return found == shrunk.end()
                   ? scalars.read(array, indices)
                   : readShrunk(scalars, found->second, indices);
      };
      scalars.assignTo(map, scalars.instantiate(map, scalars.indices(), read));
    }
    if (!shrunk.empty())
      eraseDeadNodes(*getOperation().getBody());
  }
};

} // namespace
} // namespace dagplan::fusion
