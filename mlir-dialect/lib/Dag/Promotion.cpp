#include "dagplan/Dialect/Dag/Promotion.h"

#include <algorithm>

namespace dagplan::dag {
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

DType resultType(llvm::ArrayRef<DType> types) {
  // Starting from the highest kind keeps int8 and uint16 from meeting as int32,
  // which would widen a float32 that holds them both.
  DType result = *std::ranges::max_element(types);
  for (DType type : types)
    result = promote(result, type);
  return result;
}

} // namespace dagplan::dag
