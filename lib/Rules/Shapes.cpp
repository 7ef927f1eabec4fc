// Checks shapes against the limits, and broadcasts them.

#include "dagplan/Rules/Shapes.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::rules {
namespace {

[[noreturn]] void refuseShape(DType dtype, ShapeRef shape) {
  if (std::ssize(shape) > maxAxes)
    fail("an array has at most ", maxAxes, " axes, but this has ",
         shape.size());
  if (std::ranges::min(shape) < 0)
    fail("the shape ", describeShape(shape), " has a negative extent");
  fail(describeArray(dtype, shape), " is too large: an array has at most ",
       maxTensorBytes, " bytes");
}

} // namespace

ArrayType::ArrayType(DType dtype, ShapeRef shape) : dtype(dtype) {
  if (!isValidShape(dtype, shape))
    refuseShape(dtype, shape);
  this->shape.insert(0, shape);
}

bool isValidShape(DType dtype, ShapeRef shape) {
  int64_t bytes = itemSize(dtype);
  for (int64_t extent : shape)
    if (extent < 0 ||
        __builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes))
      return false;
  return bytes <= maxTensorBytes && std::ssize(shape) <= maxAxes;
}

bool broadcastsTo(ShapeRef from, ShapeRef to) {
  return from.size() <= to.size() &&
         std::ranges::equal(
             from, to.last(from.size()),
             [](int64_t a, int64_t b) { return a == 1 || a == b; });
}

bool broadcastWith(Shape &shape, ShapeRef other) {
  size_t shared = std::min(shape.size(), other.size());
  auto fit = [](int64_t a, int64_t b) { return a == b || a == 1 || b == 1; };
  if (!std::ranges::equal(ShapeRef(shape).last(shared), other.last(shared),
                          fit))
    return false;
  shape.insert(0, other.first(other.size() - shared));
  for (size_t k = 1; k <= shared; ++k)
    if (int64_t &extent = shape[shape.size() - k]; extent == 1)
      extent = other[other.size() - k];
  return true;
}

} // namespace dagplan::rules
