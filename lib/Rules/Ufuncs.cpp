// Applies each opcode's fallback to the dtypes that are outside its domain.

#include "dagplan/Rules/Ufuncs.h"

#include "dagplan/Rules/Promotion.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::rules {
namespace {

bool isWeak(const Argument &argument) {
  return std::holds_alternative<PythonScalar>(argument);
}

/// Ranks Bool below integers, and integers below floats and complex numbers.
int kindOf(const Argument &argument) {
  if (isInexact(typeOf(argument)))
    return 2;
  return isInteger(typeOf(argument)) ? 1 : 0;
}

Loop loopOn(Opcode op, DType type) { return {op, type, resultOf(op, type)}; }

/// The smallest inexact dtype that holds every value of `type`.
DType inexactType(Opcode op, DType type) {
  // A test gives the same answer in float32 as it would in float16.
  if (itemSize(type) == 1 && infoOf(op).result != Result::Truth)
    fail("NumPy computes '", opcodeName(op), "' of ", dtypeName(type),
         " in float16, which is not a graph dtype; cast the operand first");
  return promote(type, DType::Float32);
}

} // namespace

DType typeOf(const Argument &argument) {
  return isWeak(argument) ? defaultType(std::get<PythonScalar>(argument))
                          : std::get<DType>(argument);
}

DType commonType(const Argument &a, const Argument &b) {
  // A Python scalar matters only if its kind is higher than the array's.
  if (isWeak(a) && !isWeak(b) && kindOf(a) <= kindOf(b))
    return typeOf(b);
  if (isWeak(b) && !isWeak(a) && kindOf(b) <= kindOf(a))
    return typeOf(a);
  return promote(typeOf(a), typeOf(b));
}

Loop chooseLoop(Opcode op, DType type) {
  if (accepts(op, type))
    return loopOn(op, type);
  switch (isComplex(type) ? Fallback::Refuse : infoOf(op).fallback) {
  case Fallback::Refuse:
    break;
  case Fallback::ToInt8:
    if (type == DType::Bool)
      return loopOn(op, DType::Int8);
    break;
  case Fallback::ToFloat:
    return loopOn(op, inexactType(op, type));
  case Fallback::ToFloat64:
    return loopOn(op, DType::Float64);
  case Fallback::LogicalOr:
    return loopOn(Opcode::Or, type);
  case Fallback::LogicalAnd:
    return loopOn(Opcode::And, type);
  case Fallback::IdentityOrInt8:
    type = type == DType::Bool ? DType::Int8 : type;
    [[fallthrough]];
  case Fallback::Identity:
    return {Opcode::Cast, type, type};
  case Fallback::Zero:
    return {Opcode::Const, type, resultOf(op, type)};
  }
  fail("'", opcodeName(op), "' is not defined for ", dtypeName(type));
}

Loop chooseLoop(Opcode op, const Argument &a, const Argument &b) {
  assert(infoOf(op).arity == 2);
  // NumPy's `x ** 2` calls `square`, in which the exponent takes no part.
  if (op == Opcode::Pow && b == Argument(PythonScalar(Int128{2})))
    return chooseLoop(op, typeOf(a));
  DType type = commonType(a, b);
  if (infoOf(op).fallback != Fallback::ToFloat || isComplex(type) ||
      isWeak(a) || isWeak(b))
    return chooseLoop(op, type);
  // The float has only to hold each argument, not their common integer type.
  DType wider = std::ranges::max(typeOf(a), typeOf(b), {}, itemSize);
  return loopOn(
      op, promoteAll(std::array{inexactType(op, wider), typeOf(a), typeOf(b)}));
}

DType sumType(DType type) {
  if (isInexact(type))
    return type;
  return isUnsigned(type) ? DType::UInt64 : DType::Int64;
}

std::optional<Loop> chooseReduction(std::string_view name, DType type) {
  if (name == "all" || name == "any")
    return loopOn(name == "all" ? Opcode::And : Opcode::Or, DType::Bool);
  if (name == "min" || name == "max")
    return chooseLoop(name == "min" ? Opcode::Min : Opcode::Max, type);
  if (name != "sum" && name != "prod")
    return std::nullopt;
  return loopOn(name == "sum" ? Opcode::Add : Opcode::Mul, sumType(type));
}

void checkExponent(DType type, int64_t exponent) {
  if (isSigned(type) && exponent < 0)
    fail("an integer cannot be raised to the negative power ", exponent);
}

} // namespace dagplan::rules
