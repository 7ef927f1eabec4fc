#include "Ufuncs.h"

#include "dagplan/Dialect/Dag/ExprVerifier.h"
#include "dagplan/Dialect/Dag/Promotion.h"
#include "dagplan/Support/Fail.h"

namespace dagplan::importer {
namespace {

using dag::InstrId;
using dag::Opcode;

const PythonScalar *asWeak(const Term &term) {
  return std::get_if<PythonScalar>(&term);
}

const Int128 *asWeakInteger(const Term &term) {
  return std::get_if<Int128>(asWeak(term));
}

/// Bool, integer or inexact: a weak literal matters only if its kind is higher.
int kindOf(DType type) {
  if (isInexact(type))
    return 2;
  return isInteger(type) ? 1 : 0;
}

bool isComparison(Opcode op) { return op >= Opcode::Eq && op <= Opcode::Le; }

void require(bool allowed, Opcode op, DType type) {
  if (!allowed)
    fail("'", dag::opcodeName(op), "' is not defined for ", dtypeName(type));
}

/// The smallest inexact loop that takes `type` safely.
DType inexactType(Opcode op, DType type) {
  if (itemSize(type) == 1)
    fail("NumPy computes '", dag::opcodeName(op), "' of ", dtypeName(type),
         " in float16, which is not a graph dtype; cast the operand first");
  return dag::promote(type, DType::Float32);
}

} // namespace

DType Ufuncs::typeOf(const Term &term) const {
  const PythonScalar *weak = asWeak(term);
  return weak ? defaultType(*weak) : builder[std::get<InstrId>(term)].type;
}

DType Ufuncs::commonType(const Term &a, const Term &b) const {
  if (asWeak(a) && !asWeak(b) && kindOf(typeOf(a)) <= kindOf(typeOf(b)))
    return typeOf(b);
  if (asWeak(b) && !asWeak(a) && kindOf(typeOf(b)) <= kindOf(typeOf(a)))
    return typeOf(a);
  return dag::promote(typeOf(a), typeOf(b));
}

InstrId Ufuncs::convert(const Term &term, DType dtype) {
  if (const PythonScalar *weak = asWeak(term))
    return builder.add(toConstant(*weak, dtype));
  InstrId id = std::get<InstrId>(term);
  return builder[id].type == dtype ? id : builder.add(Opcode::Cast, dtype, id);
}

InstrId Ufuncs::asArray(const Term &term) {
  const Int128 *integer = asWeakInteger(term);
  return convert(term, integer && *integer > INT64_MAX ? DType::UInt64
                                                       : typeOf(term));
}

InstrId Ufuncs::astype(const Term &term, DType dtype) {
  // Where no wrapping or second rounding can differ, skip the Cast.
  const Int128 *integer = asWeakInteger(term);
  if (asWeak(term) && isInexact(dtype) &&
      (!integer || realType(dtype) == DType::Float64))
    return convert(term, dtype);
  return convert(asArray(term), dtype);
}

InstrId Ufuncs::build(Opcode op, DType type, const Term &a, const Term &b) {
  return builder.add(op, isComparison(op) ? DType::Bool : type,
                     {convert(a, type), convert(b, type)});
}

InstrId Ufuncs::compareAcrossSigns(Opcode op, const Term &a, const Term &b) {
  bool signedIsLeft = isSigned(typeOf(a));
  const Term &signedSide = signedIsLeft ? a : b;
  InstrId negative =
      build(Opcode::Lt, typeOf(signedSide), signedSide, PythonScalar(false));
  bool whenNegative = op == Opcode::Ne || (op != Opcode::Eq && signedIsLeft);
  return builder.add(Opcode::Select, DType::Bool,
                     {negative, truth(PythonScalar(whenNegative)),
                      build(op, DType::UInt64, a, b)});
}

InstrId Ufuncs::compare(Opcode op, const Term &a, const Term &b) {
  DType type = commonType(a, b);
  if (!isInteger(typeOf(a)) || !isInteger(typeOf(b)))
    return build(op, type, a, b);
  if (isFloat(type))
    return compareAcrossSigns(op, a, b);
  // A literal outside the type compares with every element as it does with 0.
  PythonScalar zero = Int128{0};
  if (const Int128 *left = asWeakInteger(a); left && !fits(*left, type))
    return truth(applyPython(op, *left, zero));
  if (const Int128 *right = asWeakInteger(b); right && !fits(*right, type))
    return truth(applyPython(op, zero, *right));
  return build(op, type, a, b);
}

InstrId Ufuncs::power(const Term &base, const Term &exponent, DType type) {
  // NumPy's arrays send these literal exponents to square, reciprocal and sqrt.
  const PythonScalar *weak = asWeak(exponent);
  if (weak && *weak == PythonScalar(Int128{2}))
    return build(Opcode::Mul, typeOf(base) == DType::Bool ? DType::Int8 : type,
                 base, base);
  // With -0 in it, a complex quotient's zeros have the reciprocal's signs.
  if (weak && isInexact(typeOf(base)) && *weak == PythonScalar(Int128{-1}))
    return build(Opcode::Div, type, builder.inexact(type, 1, -0.0), base);
  if (weak && isInexact(typeOf(base)) && *weak == PythonScalar(0.5))
    return builder.add(Opcode::Sqrt, type, convert(base, type));
  const dag::Instr &typed = builder[convert(exponent, type)];
  if (isSigned(type) && typed.op == Opcode::Const && typed.imm < 0)
    fail("an integer cannot be raised to the negative power ", typed.imm);
  return build(Opcode::Pow, type, base, exponent);
}

DType Ufuncs::atan2Type(const Term &a, const Term &b) const {
  if (asWeak(a) || asWeak(b))
    return inexactType(Opcode::Atan2, commonType(a, b));
  // The loop has only to hold each operand, not their common integer type.
  DType wider = std::max(typeOf(a), typeOf(b), [](DType x, DType y) {
    return itemSize(x) < itemSize(y);
  });
  return dag::resultType(
      {inexactType(Opcode::Atan2, wider), typeOf(a), typeOf(b)});
}

Term Ufuncs::applyOperator(Opcode op, const Term &a, const Term &b) {
  if (asWeak(a) && asWeak(b))
    return applyPython(op, *asWeak(a), *asWeak(b));
  return applyBinary(op, a, b);
}

InstrId Ufuncs::applyBinary(Opcode op, const Term &a, const Term &b) {
  if (isComparison(op))
    return compare(op, a, b);
  DType type = commonType(a, b);
  bool isBool = type == DType::Bool;
  DType numeric = isBool ? DType::Int8 : type;
  switch (op) {
  case Opcode::Add:
  case Opcode::Max:
    return build(isBool ? Opcode::Or : op, type, a, b);
  case Opcode::Mul:
  case Opcode::Min:
    return build(isBool ? Opcode::And : op, type, a, b);
  case Opcode::Sub:
    require(!isBool, op, type);
    return build(op, type, a, b);
  case Opcode::Div:
    return build(op, isInexact(type) ? type : DType::Float64, a, b);
  case Opcode::FloorDiv:
  case Opcode::Mod:
    require(!isComplex(type), op, type);
    return build(op, numeric, a, b);
  case Opcode::Pow:
    return power(a, b, numeric);
  case Opcode::Atan2:
    require(!isComplex(type), op, type);
    return build(op, atan2Type(a, b), a, b);
  default:
    require(!isInexact(type), op, type);
    return build(op, op == Opcode::Shl || op == Opcode::Shr ? numeric : type, a,
                 b);
  }
}

Term Ufuncs::applyUnary(Opcode op, const Term &a) {
  // `real` and `imag` are attributes of a Python number, so they stay weak.
  if (asWeak(a) && (op == Opcode::Real || op == Opcode::Imag)) {
    if (typeOf(a) == DType::Float64)
      return op == Opcode::Real ? a : PythonScalar(0.0);
    return PythonScalar(op == Opcode::Real ? toInt128(*asWeak(a)) : 0);
  }
  InstrId x = asArray(a);
  DType type = builder[x].type;
  switch (op) {
  case Opcode::Neg:
  case Opcode::Not:
    require(op == Opcode::Neg ? type != DType::Bool : !isInexact(type), op,
            type);
    return builder.add(op, type, x);
  case Opcode::Abs:
    return type == DType::Bool ? x : builder.add(op, realType(type), x);
  case Opcode::IsNan:
    return isInexact(type) ? builder.add(op, DType::Bool, x)
                           : builder.integer(0, DType::Bool);
  case Opcode::Real:
    return isComplex(type) ? builder.add(op, realType(type), x) : x;
  case Opcode::Imag:
    return isComplex(type) ? builder.add(op, realType(type), x)
                           : builder.integer(0, type);
  case Opcode::Conj:
    return isComplex(type) ? builder.add(op, type, x)
                           : convert(x, std::max(type, DType::Int8));
  default:
    type = inexactType(op, type);
    return builder.add(op, type, convert(x, type));
  }
}

InstrId Ufuncs::where(const Term &condition, const Term &a, const Term &b) {
  // Unlike a ufunc, `numpy.where` wraps a literal that does not fit.
  DType type = commonType(a, b);
  return builder.add(Opcode::Select, type,
                     {truth(condition), astype(a, type), astype(b, type)});
}

} // namespace dagplan::importer
