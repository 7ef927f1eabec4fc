// Computes with literals as Python does: exactly on ints, and with its own
// rules for the signs of quotients and remainders.

#include "dagplan/Rules/PythonScalar.h"

#include "dagplan/Rules/Promotion.h"
#include "dagplan/Support/Fail.h"

#include <bit>
#include <cmath>
#include <cstdio>

namespace dagplan::rules {
namespace {

constexpr Int128 maxMagnitude = std::numeric_limits<Int128>::max();

/// Also refuses the lowest Int128, so that no later negation can overflow.
/// `value` is a reference because the call that gives `overflowed` writes it.
Int128 checked(bool overflowed, const Int128 &value) {
  if (overflowed || value < -maxMagnitude)
    fail("an integer literal, or arithmetic on literals, exceeds 128 bits");
  return value;
}

Int128 add(Int128 a, Int128 b) {
  return checked(__builtin_add_overflow(a, b, &a), a);
}

Int128 multiply(Int128 a, Int128 b) {
  return checked(__builtin_mul_overflow(a, b, &a), a);
}

Int128 power(Int128 base, Int128 exponent) {
  Int128 result = 1;
  for (; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) != 0)
      result = multiply(result, base);
    if (exponent > 1)
      base = multiply(base, base);
  }
  return result;
}

double floatModulo(double a, double b) {
  double rest = std::fmod(a, b);
  if (rest == 0)
    return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

double floatFloorDivide(double a, double b) {
  double rest = std::fmod(a, b);
  double quotient = (a - rest) / b;
  if (rest != 0 && (rest < 0) != (b < 0))
    quotient -= 1;
  if (quotient == 0)
    return std::copysign(0.0, a / b);
  // The quotient is within rounding of an integer, and a tie goes down.
  double below = std::floor(quotient);
  return quotient - below > 0.5 ? below + 1 : below;
}

double applyToFloats(Opcode op, double a, double b) {
  switch (op) {
  case Opcode::Add:
    return a + b;
  case Opcode::Sub:
    return a - b;
  case Opcode::Mul:
    return a * b;
  case Opcode::Div:
    return a / b;
  case Opcode::FloorDiv:
    return floatFloorDivide(a, b);
  case Opcode::Mod:
    return floatModulo(a, b);
  case Opcode::Pow:
    if (std::isfinite(a) && std::isfinite(b) && !std::isfinite(std::pow(a, b)))
      fail("a power of two literals is not a finite real number");
    return std::pow(a, b);
  default:
    fail("a bitwise operator cannot take a float");
  }
}

PythonScalar applyToIntegers(Opcode op, Int128 a, Int128 b) {
  if ((op == Opcode::Shl || op == Opcode::Shr) && b < 0)
    fail("a literal is shifted by a negative count");
  auto roundsUp = [&] { return a % b != 0 && (a < 0) != (b < 0); };
  switch (op) {
  case Opcode::Add:
    return add(a, b);
  case Opcode::Sub:
    return add(a, -b);
  case Opcode::Mul:
    return multiply(a, b);
  case Opcode::FloorDiv:
    return (a / b) - (roundsUp() ? 1 : 0);
  case Opcode::Mod:
    return (a % b) + (roundsUp() ? b : 0);
  case Opcode::Shl:
    return a == 0 ? a : multiply(a, power(2, b));
  case Opcode::Shr:
    return a >> std::min<Int128>(b, 127);
  case Opcode::And:
    return checked(false, a & b);
  case Opcode::Or:
    return a | b;
  case Opcode::Xor:
    return checked(false, a ^ b);
  default:
    if (op == Opcode::Pow && b >= 0)
      return power(a, b);
    return applyToFloats(op, static_cast<double>(a), static_cast<double>(b));
  }
}

/// Compares exactly, even between an int and a float.
std::partial_ordering compare(const PythonScalar &a, const PythonScalar &b) {
  std::partial_ordering rounded = toDouble(a) <=> toDouble(b);
  if (rounded != 0 ||
      (std::holds_alternative<double>(a) && std::holds_alternative<double>(b)))
    return rounded;
  auto exact = [](const PythonScalar &scalar) {
    if (!std::holds_alternative<double>(scalar))
      return toInt128(scalar);
    double value = std::get<double>(scalar);
    return checked(std::abs(value) >= 0x1p127, 0) + static_cast<Int128>(value);
  };
  return exact(a) <=> exact(b);
}

} // namespace

Int128 parsePythonInt(std::string_view digits) {
  bool negative = digits.starts_with('-');
  Int128 value = 0;
  for (char digit : digits.substr(negative ? 1 : 0))
    value = add(multiply(value, 10), digit - '0');
  return negative ? -value : value;
}

DType defaultType(const PythonScalar &scalar) {
  return std::array{DType::Bool, DType::Int64, DType::Float64}[scalar.index()];
}

DType asArrayType(const PythonScalar &scalar) {
  const auto *integer = std::get_if<Int128>(&scalar);
  return integer && *integer > INT64_MAX ? DType::UInt64 : defaultType(scalar);
}

double toDouble(const PythonScalar &scalar) {
  return std::visit([](auto value) { return static_cast<double>(value); },
                    scalar);
}

Int128 toInt128(const PythonScalar &scalar) {
  return std::visit([](auto value) { return static_cast<Int128>(value); },
                    scalar);
}

bool fits(Int128 value, DType dtype) {
  int64_t wrapped = wrapInteger(static_cast<int64_t>(value), dtype);
  return value == (isSigned(dtype) ? Int128{wrapped}
                                   : Int128{static_cast<uint64_t>(wrapped)});
}

int64_t encodeScalar(const PythonScalar &scalar, DType dtype) {
  double value = toDouble(scalar);
  if (realType(dtype) == DType::Float32)
    value = static_cast<float>(value);
  if (isInexact(dtype))
    return std::bit_cast<int64_t>(value);
  if (dtype == DType::Bool)
    return value != 0 ? 1 : 0;
  if (std::abs(value) <= 0x1p64 && value == std::trunc(value) &&
      fits(toInt128(scalar), dtype))
    return static_cast<int64_t>(toInt128(scalar));
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.17g", value);
  fail("the literal ", text.data(), " does not fit ", dtypeName(dtype));
}

PythonScalar complexPart(Opcode op, const PythonScalar &scalar) {
  assert(op == Opcode::Real || op == Opcode::Imag);
  if (std::holds_alternative<double>(scalar))
    return op == Opcode::Real ? scalar : 0.0;
  return op == Opcode::Real ? toInt128(scalar) : 0;
}

PythonScalar applyPython(Opcode op, const PythonScalar &a,
                         const PythonScalar &b) {
  assert(hasTrait(op, PythonOperator));
  switch (op) {
  case Opcode::Eq:
    return compare(a, b) == 0;
  case Opcode::Ne:
    return compare(a, b) != 0;
  case Opcode::Lt:
    return compare(a, b) < 0;
  case Opcode::Le:
    return compare(a, b) <= 0;
  default:
    break;
  }
  if ((op == Opcode::Div || op == Opcode::FloorDiv || op == Opcode::Mod) &&
      toDouble(b) == 0)
    fail("a literal is divided by a literal zero");
  DType type = std::max(defaultType(a), defaultType(b));
  if (type == DType::Float64)
    return applyToFloats(op, toDouble(a), toDouble(b));
  PythonScalar result = applyToIntegers(op, toInt128(a), toInt128(b));
  if (type == DType::Bool &&
      (op == Opcode::And || op == Opcode::Or || op == Opcode::Xor))
    return toInt128(result) != 0;
  return result;
}

} // namespace dagplan::rules
