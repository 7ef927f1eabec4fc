// Promotes pairs of dtypes, which DType lists by kind and then by size.

#include "dagplan/Rules/Promotion.h"

namespace dagplan::rules {
namespace {

bool needsDoublePrecision(DType type) {
  if (isInexact(type))
    return realType(type) == DType::Float64;
  return itemSize(type) > 2;
}

DType signedTypeHolding(DType unsignedType) {
  switch (unsignedType) {
  case DType::UInt8:
    return DType::Int16;
  case DType::UInt16:
    return DType::Int32;
  case DType::UInt32:
    return DType::Int64;
  default:
    return DType::Float64;
  }
}

} // namespace

DType promote(DType a, DType b) {
  auto [low, high] = std::minmax(a, b);
  if (isInexact(high)) {
    bool wide = needsDoublePrecision(low) || needsDoublePrecision(high);
    if (isComplex(high))
      return wide ? DType::Complex128 : DType::Complex64;
    return wide ? DType::Float64 : DType::Float32;
  }
  if (isSigned(low) && isUnsigned(high))
    return std::max(low, signedTypeHolding(high));
  return high;
}

int64_t wrapInteger(int64_t value, DType type) {
  if (type == DType::Bool)
    return value != 0;
  int64_t unusedBits = 64 - (8 * itemSize(type));
  uint64_t raised = static_cast<uint64_t>(value) << unusedBits;
  return isSigned(type) ? static_cast<int64_t>(raised) >> unusedBits
                        : static_cast<int64_t>(raised >> unusedBits);
}

} // namespace dagplan::rules
