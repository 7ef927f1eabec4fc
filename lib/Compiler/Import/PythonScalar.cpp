#include "PythonScalar.h"

#include "dagplan/Support/Fail.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>
#include <cmath>

namespace dagplan::importer {
namespace {

using dag::Opcode;

constexpr Int128 maxMagnitude = std::numeric_limits<Int128>::max();

/// Keeps clear of the one value whose negation overflows, too.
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

Int128 parseDigits(llvm::StringRef digits) {
  bool negative = digits.consume_front("-");
  Int128 value = 0;
  for (char digit : digits)
    value = add(multiply(value, 10), digit - '0');
  return negative ? -value : value;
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

/// Exact, even between an int and a float.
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

std::optional<PythonScalar> parseScalar(const Json &value) {
  switch (value.kind) {
  case Json::Kind::Bool:
    return value.integer != 0;
  case Json::Kind::Integer:
    return Int128{value.integer};
  case Json::Kind::BigInteger:
    return parseDigits(value.asString());
  case Json::Kind::Float:
    return value.real;
  case Json::Kind::String:
    if (value.asString() == "nan")
      return std::numeric_limits<double>::quiet_NaN();
    if (value.asString() == "inf")
      return HUGE_VAL;
    if (value.asString() == "-inf")
      return -HUGE_VAL;
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

DType defaultType(const PythonScalar &scalar) {
  return std::array{DType::Bool, DType::Int64, DType::Float64}[scalar.index()];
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
  int64_t wrapped = dag::wrapInteger(static_cast<int64_t>(value), dtype);
  return value == (isSigned(dtype) ? Int128{wrapped}
                                   : Int128{static_cast<uint64_t>(wrapped)});
}

dag::Instr toConstant(const PythonScalar &scalar, DType dtype) {
  dag::Instr constant{.op = Opcode::Const, .type = dtype};
  double value = toDouble(scalar);
  if (realType(dtype) == DType::Float32)
    value = static_cast<float>(value);
  if (isInexact(dtype))
    constant.imm = std::bit_cast<int64_t>(value);
  else if (dtype == DType::Bool)
    constant.imm = value != 0 ? 1 : 0;
  else if (std::abs(value) <= 0x1p64 && value == std::trunc(value) &&
           fits(toInt128(scalar), dtype))
    constant.imm = static_cast<int64_t>(toInt128(scalar));
  else
    fail("the literal ",
         llvm::formatv("{0}", llvm::format("%.17g", value)).str(),
         " does not fit ", dtypeName(dtype));
  return constant;
}

PythonScalar applyPython(Opcode op, const PythonScalar &a,
                         const PythonScalar &b) {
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

} // namespace dagplan::importer
