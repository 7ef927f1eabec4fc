#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace dagplan {

/// The element types of the graph format. A Bool is one byte, 0 or 1.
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

/// The type of a complex number's parts; any other type is its own.
constexpr DType realType(DType t) {
  if (!isComplex(t))
    return t;
  return t == DType::Complex64 ? DType::Float32 : DType::Float64;
}

int64_t itemSize(DType type);

/// NumPy's name, such as "float64".
std::string_view dtypeName(DType type);
std::optional<DType> parseDType(std::string_view name);

} // namespace dagplan
