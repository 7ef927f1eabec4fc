// Builds the instructions of a ufunc, including the cases that NumPy treats
// specially: some literal exponents, and comparisons of mixed integers.

#include "UfuncBuilder.h"

namespace dagplan::importer {
namespace {

using dag::InstrId;
using dag::Opcode;
using rules::Int128;

const PythonScalar *asLiteral(const Term &term) {
  return std::get_if<PythonScalar>(&term);
}

const Int128 *asIntegerLiteral(const Term &term) {
  return std::get_if<Int128>(asLiteral(term));
}

} // namespace

rules::Argument UfuncBuilder::argumentOf(const Term &term) const {
  if (const PythonScalar *literal = asLiteral(term))
    return *literal;
  return builder[std::get<InstrId>(term)].type;
}

InstrId UfuncBuilder::convert(const Term &term, DType dtype) {
  if (const PythonScalar *literal = asLiteral(term))
    return builder.add(Opcode::Const, dtype, {},
                       rules::encodeScalar(*literal, dtype));
  InstrId id = std::get<InstrId>(term);
  return builder[id].type == dtype ? id : builder.add(Opcode::Cast, dtype, id);
}

InstrId UfuncBuilder::asArray(const Term &term) {
  const PythonScalar *literal = asLiteral(term);
  return convert(term, literal ? rules::asArrayType(*literal) : typeOf(term));
}

InstrId UfuncBuilder::astype(const Term &term, DType dtype) {
  // A literal needs no Cast where that would neither wrap nor round otherwise.
  if (asLiteral(term) && isInexact(dtype) &&
      (!asIntegerLiteral(term) || realType(dtype) == DType::Float64))
    return convert(term, dtype);
  return convert(asArray(term), dtype);
}

InstrId UfuncBuilder::build(Opcode op, DType type, const Term &a,
                            const Term &b) {
  return builder.add(op, rules::resultOf(op, type),
                     {convert(a, type), convert(b, type)});
}

/// NumPy compares integers exactly, even where `type`, their common type, does
/// not hold both.
InstrId UfuncBuilder::compareIntegers(Opcode op, DType type, const Term &a,
                                      const Term &b) {
  if (isFloat(type)) {
    // One side is a UInt64, so a negative other side decides the result.
    bool signedIsLeft = isSigned(typeOf(a));
    const Term &signedSide = signedIsLeft ? a : b;
    InstrId negative =
        build(Opcode::Lt, typeOf(signedSide), signedSide, PythonScalar(false));
    bool whenNegative = op == Opcode::Ne || (op != Opcode::Eq && signedIsLeft);
    return builder.add(Opcode::Select, DType::Bool,
                       {negative, truth(PythonScalar(whenNegative)),
                        build(op, DType::UInt64, a, b)});
  }
  // A literal outside the type compares with every element as it does with 0.
  PythonScalar zero = Int128{0};
  if (const Int128 *left = asIntegerLiteral(a);
      left && !rules::fits(*left, type))
    return truth(rules::applyPython(op, *left, zero));
  if (const Int128 *right = asIntegerLiteral(b);
      right && !rules::fits(*right, type))
    return truth(rules::applyPython(op, zero, *right));
  return build(op, type, a, b);
}

InstrId UfuncBuilder::power(const Term &base, const Term &exponent,
                            DType type) {
  // NumPy's arrays send these literal exponents to square, reciprocal and sqrt.
  if (exponent == Term(PythonScalar(Int128{2})))
    return build(Opcode::Mul, type, base, base);
  // The -0 gives the zeros of a complex quotient the signs of `reciprocal`'s.
  if (isInexact(typeOf(base)) && exponent == Term(PythonScalar(Int128{-1})))
    return build(Opcode::Div, type, builder.inexact(type, 1, -0.0), base);
  if (isInexact(typeOf(base)) && exponent == Term(PythonScalar(0.5)))
    return builder.add(Opcode::Sqrt, type, convert(base, type));
  if (const dag::Instr &typed = builder[convert(exponent, type)];
      typed.op == Opcode::Const)
    rules::checkExponent(type, typed.imm);
  return build(Opcode::Pow, type, base, exponent);
}

Term UfuncBuilder::apply(Opcode op, const Term &a, const Term &b) {
  if (asLiteral(a) && asLiteral(b) && hasTrait(op, rules::PythonOperator))
    return rules::applyPython(op, *asLiteral(a), *asLiteral(b));
  rules::Loop loop = rules::chooseLoop(op, argumentOf(a), argumentOf(b));
  if (isComparison(op) && isInteger(typeOf(a)) && isInteger(typeOf(b)))
    return compareIntegers(op, loop.argType, a, b);
  if (op == Opcode::Pow)
    return power(a, b, loop.argType);
  return build(loop.op, loop.argType, a, b);
}

Term UfuncBuilder::apply(Opcode op, const Term &a) {
  // `real` and `imag` are attributes of a Python number, so they give another.
  if (asLiteral(a) && (op == Opcode::Real || op == Opcode::Imag))
    return rules::complexPart(op, *asLiteral(a));
  InstrId array = asArray(a);
  rules::Loop loop = rules::chooseLoop(op, builder[array].type);
  if (loop.op == Opcode::Const)
    return builder.integer(0, loop.resultType);
  InstrId converted = convert(array, loop.argType);
  return loop.op == Opcode::Cast
             ? converted
             : builder.add(loop.op, loop.resultType, converted);
}

InstrId UfuncBuilder::where(const Term &condition, const Term &a,
                            const Term &b) {
  // Unlike a ufunc, `numpy.where` wraps a literal that does not fit.
  DType type = rules::commonType(argumentOf(a), argumentOf(b));
  return builder.add(Opcode::Select, type,
                     {truth(condition), astype(a, type), astype(b, type)});
}

} // namespace dagplan::importer
