// Checks each entry of an index, and places the axes of the result.

#include "dagplan/Rules/Indexing.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <functional>

namespace dagplan::rules {
namespace {

bool isSlice(const IndexEntry &entry) {
  return std::holds_alternative<Slice>(entry);
}

bool isInRange(Slice slice, int64_t extent) {
  auto [start, count, step] = slice;
  if (count < 0 || count > extent || step == 0)
    return false;
  __int128 last = start + (static_cast<__int128>(count - 1) * step);
  return count == 0 ||
         (start >= 0 && start < extent && last >= 0 && last < extent);
}

void checkEntry(const IndexEntry &entry, size_t axis, TypeRefs operands) {
  int64_t extent = operands.front().shape[axis];
  if (const auto *slice = std::get_if<Slice>(&entry)) {
    if (!isInRange(*slice, extent))
      fail("the slice is out of range for axis ", axis, " of extent ", extent);
  } else if (const auto *position = std::get_if<int64_t>(&entry)) {
    if (*position < 0 || *position >= extent)
      fail("index ", *position, " is out of range for axis ", axis,
           " of extent ", extent);
  } else {
    size_t k = std::get<IndexArray>(entry).operand;
    if (k == 0 || k >= operands.size())
      fail("the index of axis ", axis,
           " is not an integer, a slice or an operand after the first");
    if (!isInteger(operands[k].dtype))
      fail("an index array holds integers, but operand ", k, " is ",
           describeArray(operands[k].dtype, operands[k].shape));
  }
}

} // namespace

Slice normaliseSlice(std::optional<int64_t> start, std::optional<int64_t> stop,
                     std::optional<int64_t> step, int64_t extent) {
  if (step == 0)
    fail("a slice's step cannot be 0");
  // A longer step selects the same positions, and its negation could overflow.
  int64_t stride = std::clamp(step.value_or(1), -extent - 1, extent + 1);
  int64_t lowest = stride > 0 ? 0 : -1;
  int64_t highest = extent + lowest;
  auto bound = [&](std::optional<int64_t> given, int64_t fallback) {
    if (!given)
      return fallback;
    return std::clamp(*given < 0 ? *given + extent : *given, lowest, highest);
  };
  int64_t first = bound(start, stride > 0 ? lowest : highest);
  int64_t end = bound(stop, stride > 0 ? highest : lowest);
  int64_t distance = stride > 0 ? end - first : first - end;
  if (distance <= 0)
    return {0, 0, 1};
  int64_t count = ((distance - 1) / std::abs(stride)) + 1;
  return {first, count, count == 1 ? 1 : stride};
}

int64_t normalisePosition(int64_t position, int64_t extent) {
  return position < 0 && position >= -extent ? position + extent : position;
}

AdvancedAxes advancedAxes(TypeRefs operands, IndexEntries index) {
  AdvancedAxes axes;
  for (const IndexEntry &entry : index)
    if (const auto *array = std::get_if<IndexArray>(&entry))
      if (ShapeRef own = operands[array->operand].shape;
          !broadcastWith(axes.shape, own))
        fail("index arrays of shapes ", describeShape(axes.shape), " and ",
             describeShape(own), " do not broadcast");
  // Integers count as advanced indices. If a slice separates any two of them,
  // the axes go first; otherwise they go where the indices stood.
  auto first = std::ranges::find_if_not(index, isSlice);
  if (std::is_partitioned(first, index.end(), std::not_fn(isSlice)))
    axes.position = first - index.begin();
  return axes;
}

ArrayType inferIndex(TypeRefs operands, IndexEntries index) {
  TypeRef input = operands.front();
  if (index.size() != input.shape.size())
    fail(index.size(), " indices for an array of shape ",
         describeShape(input.shape));
  Shape shape;
  for (size_t axis = 0; axis < index.size(); ++axis) {
    checkEntry(index[axis], axis, operands);
    if (const auto *slice = std::get_if<Slice>(&index[axis]))
      shape.append(slice->count);
  }
  AdvancedAxes advanced = advancedAxes(operands, index);
  shape.insert(advanced.position, advanced.shape);
  return {input.dtype, shape};
}

ArrayType inferAssign(TypeRef input, TypeRef value, IndexEntries index) {
  for (size_t axis = 0; axis < index.size(); ++axis)
    if (std::holds_alternative<IndexArray>(index[axis]))
      fail("the index of axis ", axis, " is not an integer or a slice");
  Shape target = inferIndex({&input, 1}, index).shape;
  // As in NumPy, the value may have further leading axes of extent 1.
  ShapeRef given = value.shape;
  while (given.size() > target.size() && given.front() == 1)
    given = given.subspan(1);
  if (!broadcastsTo(given, target))
    fail("a value of shape ", describeShape(value.shape),
         " does not broadcast to ", describeShape(target));
  return {input.dtype, input.shape};
}

} // namespace dagplan::rules
