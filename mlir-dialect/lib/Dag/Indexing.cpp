#include "dagplan/Dialect/Dag/Indexing.h"
#include "Fault.h"

#include "dagplan/Dialect/Dag/Inference.h"

using namespace mlir;

namespace dagplan::dag {
namespace {

bool isSliceInRange(ArrayRef<int64_t> slice, int64_t extent) {
  if (slice.size() != 3)
    return false;
  int64_t start = slice[0];
  int64_t count = slice[1];
  int64_t step = slice[2];
  if (count < 0 || count > extent || step == 0)
    return false;
  __int128 last = start + (static_cast<__int128>(count - 1) * step);
  return count == 0 ||
         (start >= 0 && start < extent && last >= 0 && last < extent);
}

llvm::Error checkEntry(Attribute entry, size_t axis, ValueRange operands) {
  int64_t extent = shapeOf(operands.front())[axis];
  if (auto slice = dyn_cast<DenseI64ArrayAttr>(entry)) {
    if (!isSliceInRange(slice, extent))
      return fault("the slice is out of range for axis {0} of extent {1}", axis,
                   extent);
    return llvm::Error::success();
  }
  if (auto integer = dyn_cast<IntegerAttr>(entry);
      integer && integer.getType().isSignlessInteger(64)) {
    if (integer.getInt() < 0 || integer.getInt() >= extent)
      return fault("index {0} is out of range for axis {1} of extent {2}",
                   integer.getInt(), axis, extent);
    return llvm::Error::success();
  }
  std::optional<unsigned> k = indexOperand(entry);
  if (!k || *k == 0 || *k >= operands.size())
    return fault("the index of axis {0} is not an integer, a slice or an "
                 "operand after the first",
                 axis);
  if (!isInteger(dtypeOf(operands[*k])))
    return fault("an index array holds integers, but operand {0} is {1}", *k,
                 describeType(operands[*k].getType()));
  return llvm::Error::success();
}

bool broadcastInto(SmallVector<int64_t> &shape, ArrayRef<int64_t> other) {
  if (other.size() > shape.size())
    shape.insert(shape.begin(), other.size() - shape.size(), 1);
  for (auto [extent, otherExtent] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(other))) {
    if (extent == 1)
      extent = otherExtent;
    else if (otherExtent != 1 && otherExtent != extent)
      return false;
  }
  return true;
}

} // namespace

std::optional<unsigned> indexOperand(Attribute entry) {
  auto string = dyn_cast<StringAttr>(entry);
  StringRef text = string ? string.getValue() : "";
  unsigned position = 0;
  if (!text.consume_front("$") || text.getAsInteger(10, position))
    return std::nullopt;
  return position;
}

llvm::Expected<AdvancedAxes> advancedAxes(ValueRange operands,
                                          ArrayAttr index) {
  AdvancedAxes axes;
  for (Attribute entry : index) {
    std::optional<unsigned> k = indexOperand(entry);
    if (!k)
      continue;
    SmallVector<int64_t> before = axes.shape;
    if (!broadcastInto(axes.shape, shapeOf(operands[*k])))
      return fault("index arrays of shapes {0} and {1} do not broadcast",
                   describeShape(before), describeShape(shapeOf(operands[*k])));
  }
  // Integers count as advanced indices. If a slice separates any two of them,
  // the axes go first; otherwise they go where the indices stood.
  auto isSlice = llvm::IsaPred<DenseI64ArrayAttr>;
  ArrayRef<Attribute> fromFirst = index.getValue().drop_while(isSlice);
  if (llvm::all_of(fromFirst.drop_until(isSlice), isSlice))
    axes.position = static_cast<int64_t>(index.size() - fromFirst.size());
  return axes;
}

AdvancedAxes advancedAxes(IndexOp op) {
  return llvm::cantFail(advancedAxes(op->getOperands(), op.getIndex()));
}

Inferred inferIndex(ValueRange operands, ArrayAttr index) {
  Value input = operands.front();
  if (index.size() != shapeOf(input).size())
    return fault("{0} indices for an array of shape {1}", index.size(),
                 describeShape(shapeOf(input)));
  SmallVector<int64_t> shape;
  for (auto [axis, entry] : llvm::enumerate(index)) {
    if (llvm::Error error = checkEntry(entry, axis, operands))
      return error;
    if (auto slice = dyn_cast<DenseI64ArrayAttr>(entry))
      shape.push_back(slice[1]);
  }
  llvm::Expected<AdvancedAxes> advanced = advancedAxes(operands, index);
  if (!advanced)
    return advanced.takeError();
  shape.insert(shape.begin() + advanced->position, advanced->shape.begin(),
               advanced->shape.end());
  return arrayType(input.getContext(), shape, dtypeOf(input));
}

} // namespace dagplan::dag
