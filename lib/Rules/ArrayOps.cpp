// Checks the operands of each array operation, and computes its result's type.

#include "dagplan/Rules/ArrayOps.h"

#include "dagplan/Rules/Promotion.h"
#include "dagplan/Rules/Ufuncs.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <numeric>

namespace dagplan::rules {
namespace {

void checkAxis(int64_t axis, size_t axes) {
  if (axis < 0 || axis >= static_cast<int64_t>(axes))
    fail("axis ", axis, " is out of range for ", axes, " axes");
}

bool equalOffAxis(ShapeRef a, ShapeRef b, int64_t axis) {
  return a.size() == b.size() &&
         std::ranges::equal(a.first(axis), b.first(axis)) &&
         std::ranges::equal(a.subspan(axis + 1), b.subspan(axis + 1));
}

int64_t elementCount(ShapeRef shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1},
                         std::multiplies());
}

bool isIntegerVector(TypeRef type) {
  return type.shape.size() == 1 && isInteger(type.dtype);
}

std::string describe(TypeRef type) {
  return describeArray(type.dtype, type.shape);
}

} // namespace

int64_t normaliseAxis(int64_t axis, size_t axes) {
  auto count = static_cast<int64_t>(axes);
  if (axis < 0 && axis >= -count)
    axis += count;
  checkAxis(axis, axes);
  return axis;
}

void resolveUnknownExtent(std::span<int64_t> shape, int64_t size) {
  if (std::ranges::count(shape, -1) != 1)
    return;
  int64_t rest = size;
  for (int64_t extent : shape) {
    if (extent == -1)
      continue;
    if (extent <= 0 || rest % extent != 0)
      fail("cannot reshape ", size, " elements to ", describeShape(shape));
    rest /= extent;
  }
  *std::ranges::find(shape, -1) = rest;
}

ArrayType inferStack(TypeRefs inputs, int64_t axis) {
  if (inputs.empty())
    fail("there is nothing to stack");
  Shape shape(inputs.front().shape);
  checkAxis(axis, shape.size() + 1);
  for (size_t k = 0; k < inputs.size(); ++k)
    if (!std::ranges::equal(inputs[k].shape, shape))
      fail("operand ", k, " has shape ", describeShape(inputs[k].shape),
           ", but operand 0 has ", describeShape(shape));
  shape.insert(axis, std::ssize(inputs));
  return {promoteAll(inputs, &TypeRef::dtype), shape};
}

ArrayType inferConcatenate(TypeRefs inputs, int64_t axis) {
  if (inputs.empty())
    fail("there is nothing to concatenate");
  ShapeRef first = inputs.front().shape;
  checkAxis(axis, first.size());
  Shape shape(first);
  for (size_t k = 1; k < inputs.size(); ++k) {
    if (!equalOffAxis(inputs[k].shape, first, axis))
      fail("operand ", k, " has shape ", describeShape(inputs[k].shape),
           ", which differs from operand 0's ", describeShape(first),
           " off axis ", axis);
    // Past the limit the result is refused, so stop before the sum overflows.
    if (shape[axis] <= maxTensorBytes)
      shape[axis] += inputs[k].shape[axis];
  }
  return {promoteAll(inputs, &TypeRef::dtype), shape};
}

ArrayType inferRoll(TypeRef input, int64_t shift, int64_t axis) {
  checkAxis(axis, input.shape.size());
  int64_t extent = input.shape[axis];
  if (shift < 0 || (shift > 0 && shift >= extent))
    fail("the shift ", shift, " is not reduced modulo the extent ", extent);
  return {input.dtype, input.shape};
}

ArrayType inferTranspose(TypeRef input, std::span<const int64_t> axes) {
  bool isPermutation = axes.size() == input.shape.size();
  for (int64_t axis = 0; isPermutation && axis < std::ssize(axes); ++axis)
    isPermutation = std::ranges::count(axes, axis) == 1;
  if (!isPermutation)
    fail(describeShape(axes), " is not a permutation of ", input.shape.size(),
         " axes");
  Shape shape;
  for (int64_t axis : axes)
    shape.append(input.shape[axis]);
  return {input.dtype, shape};
}

ArrayType inferReshape(TypeRef input, ShapeRef shape) {
  ArrayType result(input.dtype, shape);
  if (elementCount(shape) != elementCount(input.shape))
    fail("cannot reshape ", describeShape(input.shape), " to ",
         describeShape(shape));
  return result;
}

ArrayType inferUpdate(TypeRef input, TypeRef rows, TypeRef start,
                      int64_t axis) {
  checkAxis(axis, input.shape.size());
  if (!equalOffAxis(rows.shape, input.shape, axis) ||
      rows.shape[axis] > input.shape[axis])
    fail("rows of shape ", describeShape(rows.shape), " do not fit in ",
         describeShape(input.shape), " along axis ", axis);
  if (!start.shape.empty() || !isInteger(start.dtype))
    fail("the start must be an integer scalar, but is ", describe(start));
  return {input.dtype, input.shape};
}

ArrayType inferCsrMatmul(TypeRef values, TypeRef columns, TypeRef rowStarts,
                         TypeRef x) {
  if (!isIntegerVector(columns) ||
      !std::ranges::equal(values.shape, columns.shape))
    fail("expected a vector of values and an integer column for each, found ",
         describe(values), " and ", describe(columns));
  if (!isIntegerVector(rowStarts) || rowStarts.shape[0] == 0)
    fail("the row starts must be a vector of at least one integer, but are ",
         describe(rowStarts));
  if (x.shape.empty())
    fail("a sparse matrix cannot multiply a scalar");
  Shape shape(x.shape);
  shape[0] = rowStarts.shape[0] - 1;
  return {promote(values.dtype, x.dtype), shape};
}

ArrayType inferCumsum(TypeRef input, int64_t axis) {
  checkAxis(axis, input.shape.size());
  return {sumType(input.dtype), input.shape};
}

ArrayType inferArgExtremum(TypeRef input, int64_t axis) {
  checkAxis(axis, input.shape.size());
  if (input.shape[axis] == 0)
    fail("axis ", axis, " is empty, so it has no extreme element");
  Shape shape(input.shape.first(axis));
  shape.insert(axis, input.shape.subspan(axis + 1));
  return {DType::Int64, shape};
}

ArrayType inferScatter(TypeRef input, TypeRef indices, TypeRef values) {
  if (input.shape.empty())
    fail("cannot scatter into a scalar");
  if (!isIntegerVector(indices))
    fail("the indices must be a vector of integers, but are ",
         describe(indices));
  Shape expected(input.shape);
  expected[0] = indices.shape[0];
  if (!std::ranges::equal(values.shape, expected))
    fail("the values have shape ", describeShape(values.shape), ", but ",
         expected[0], " indices into ", describeShape(input.shape), " need ",
         describeShape(expected));
  // The compiler sorts by a key that combines an index with its position.
  if (expected[0] > INT64_MAX / (input.shape[0] + 1))
    fail(expected[0], " indices into ", input.shape[0],
         " rows are too many: their product must be below 2^63");
  return {input.dtype, input.shape};
}

} // namespace dagplan::rules
