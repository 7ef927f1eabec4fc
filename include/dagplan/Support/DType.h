// The element types of arrays, with their NumPy names and their sizes.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace dagplan {

/// A Bool is one byte, 0 or 1. The predicates below rely on this order.
enum class DType : uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float32,
  Float64,
  Complex64,
  Complex128,
};

constexpr bool isSigned(DType t) {
  return t >= DType::Int8 && t <= DType::Int64;
}
constexpr bool isUnsigned(DType t) {
  return t >= DType::UInt8 && t <= DType::UInt64;
}
constexpr bool isInteger(DType t) { return isSigned(t) || isUnsigned(t); }
constexpr bool isFloat(DType t) {
  return t == DType::Float32 || t == DType::Float64;
}
constexpr bool isComplex(DType t) { return t >= DType::Complex64; }
constexpr bool isInexact(DType t) { return t >= DType::Float32; }

/// Returns the type of a complex number's parts, or else `t` itself.
constexpr DType realType(DType t) {
  if (!isComplex(t))
    return t;
  return t == DType::Complex64 ? DType::Float32 : DType::Float64;
}

int64_t itemSize(DType type);

/// Returns NumPy's name, such as "float64".
std::string_view dtypeName(DType type);
std::optional<DType> parseDType(std::string_view name);

} // namespace dagplan
