// Creates the ops of buffers, and converts constants to the tiled layout.

#include "Buffers.h"

#include <cstring>

using namespace mlir;

namespace dagplan::conversion {
namespace {

/// Copies a dense array to the tiled layout. The last tile is padded with
/// copies of the last row.
template <size_t ItemBytes>
void copyToTiles(const char *from, char *to, const RowSplit &split,
                 int64_t tileRows) {
  for (int64_t first = 0; first < split.rows; first += tileRows)
    for (int64_t outer = 0; outer < split.outer; ++outer)
      for (int64_t inner = 0; inner < split.inner; ++inner)
        for (int64_t row = first; row < first + tileRows;
             ++row, to += ItemBytes) {
          int64_t line = outer * split.rows + std::min(row, split.rows - 1);
          std::memcpy(to, from + (line * split.inner + inner) * ItemBytes,
                      ItemBytes);
        }
}

/// Records on `buffer` the placement that the graph asks for `array`. The
/// record is by node, since several nodes can share a buffer, as a chain of
/// updates does.
void recordPlacement(Value array, Value buffer) {
  Attribute spec = dag::placementMark.of(array.getDefiningOp());
  if (!spec)
    return;
  auto op = buffer.getDefiningOp<plan::BufferOpInterface>();
  NamedAttrList asked(op.getAskedAttr());
  StringRef id = dag::nodeId(array.getLoc());
  asked.set(id.empty() ? "?" : id, spec);
  op.setAskedAttr(asked.getDictionary(op->getContext()));
}

} // namespace

int64_t lanesPerVector(const Machine &machine, const fusion::Expr &expr) {
  int64_t widest = 0;
  for (const fusion::Instr &instr : expr.instrs)
    if (isInexact(instr.type))
      widest = std::max(widest, itemSize(realType(instr.type)));
  return machine.vectorBytes / (widest == 0 ? 8 : widest);
}

MemRefType Buffers::typeFor(Value array, ArrayRef<int64_t> shape) {
  return MemRefType::get(shape,
                         cast<ShapedType>(array.getType()).getElementType());
}

plan::GroupOp Buffers::openGroup(Location location, int64_t tiles) {
  closeGroup();
  OpBuilder at = builder();
  auto group = plan::GroupOp::create(at, location, tiles, /*flops=*/0);
  group.getRegion().emplaceBlock();
  current = group;
  newGroups.push_back(group);
  return group;
}

Value Buffers::dense(Value array) {
  assert(!bundleOf(array) && "only row groups read a bundle's fields");
  Value &buffer = denseBuffers[array];
  if (buffer)
    return buffer;
  OpBuilder at = builder();
  MemRefType type = typeFor(array, dag::shapeOf(array));
  if (auto constant = array.getDefiningOp<dag::ConstantOp>())
    buffer =
        plan::ConstantOp::create(at, array.getLoc(), type, constant.getData());
  else
    buffer = plan::ArenaOp::create(at, array.getLoc(), type);
  recordPlacement(array, buffer);
  return buffer;
}

void Buffers::setDense(Value array, Value buffer) {
  denseBuffers[array] = buffer;
  recordPlacement(array, buffer);
}

Value Buffers::createResult(Value like) {
  OpBuilder at = builder();
  return plan::ResultOp::create(at, like.getLoc(),
                                typeFor(like, dag::shapeOf(like)));
}

Value Buffers::createConstant(Location location, DType dtype,
                              ArrayRef<int64_t> shape, StringRef bytes) {
  OpBuilder at = builder();
  MLIRContext *context = at.getContext();
  return plan::ConstantOp::create(
      at, location, MemRefType::get(shape, dag::elementType(context, dtype)),
      dag::DataAttr::get(context, dtype, bytes));
}

fusion::Shape Buffers::tiledShape(const RowSplit &split) const {
  return {llvm::divideCeilSigned(split.rows, tileRows), split.rowElements(),
          tileRows};
}

Value Buffers::tiled(Value array, int64_t axis) {
  Value buffer = tiledBuffers.lookup({array, axis});
  auto constant = array.getDefiningOp<dag::ConstantOp>();
  if (buffer || !constant)
    return buffer;
  RowSplit split(dag::shapeOf(array), axis);
  fusion::Shape shape = tiledShape(split);
  DType dtype = dag::dtypeOf(array);
  std::string bytes(llvm::product_of(shape) * itemSize(dtype), '\0');
  constexpr std::array bySize{copyToTiles<1>, copyToTiles<2>, copyToTiles<4>,
                              copyToTiles<8>, copyToTiles<16>};
  bySize[llvm::Log2_64(itemSize(dtype))](constant.getData().getBytes().data(),
                                         bytes.data(), split, tileRows);
  return tiledBuffers[{array, axis}] =
             createConstant(array.getLoc(), dtype, shape, bytes);
}

Value Buffers::createTiled(Value array, int64_t axis) {
  OpBuilder at = builder();
  return tiledBuffers[{array, axis}] = plan::ArenaOp::create(
             at, array.getLoc(),
             typeFor(array, tiledShape({dag::shapeOf(array), axis})));
}

void Buffers::createBundle(ArrayRef<Value> fields) {
  fusion::Shape shape(dag::shapeOf(fields[0]));
  shape[0] = llvm::alignTo(shape[0], tileRows);
  shape.push_back(std::ssize(fields));
  OpBuilder at = builder();
  bundles.push_back({llvm::to_vector(fields),
                     plan::ArenaOp::create(at, fields[0].getLoc(),
                                           typeFor(fields[0], shape))});
  for (Value field : fields)
    bundled[field] = &bundles.back();
}

std::vector<std::pair<Value, Value>> Buffers::contents() const {
  std::vector<std::pair<Value, Value>> pairs(denseBuffers.begin(),
                                             denseBuffers.end());
  for (auto [key, buffer] : tiledBuffers)
    pairs.emplace_back(key.first, buffer);
  for (const Bundle &bundle : bundles)
    for (Value field : bundle.fields)
      pairs.emplace_back(field, bundle.buffer);
  return pairs;
}

} // namespace dagplan::conversion
