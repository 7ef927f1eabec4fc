// Builds the instructions behind the notation, including sums and products
// without rounding error.

#include "Term.h"

#include <cmath>

namespace dagplan::scalar::library {

using dag::Opcode;

namespace {

Term combine(Opcode op, Term a, Operand b) {
  return a.apply(op, a.type(), {b.withTypeOf(a)});
}

/// Splits `x` by Veltkamp's method into two halves, whose products with other
/// such halves are exact.
Pair splitInHalves(Term x) {
  Term scaled = x * x.byType(0x1p27 + 1, 0x1p12 + 1);
  Term high = scaled - (scaled - x);
  return {high, x - high};
}

Term horner(llvm::ArrayRef<double> coefficients, size_t first, size_t step,
            Term x) {
  size_t k = first + (coefficients.size() - 1 - first) / step * step;
  Term sum = x.constant(coefficients[k]);
  for (; k > first; k -= step)
    sum = mulAdd(sum, x, coefficients[k - step]);
  return sum;
}

} // namespace

Term Term::constant(double value) const {
  return {program, isFloat(type())
                       ? program->instrs.inexact(type(), value)
                       : program->instrs.integer(int64_t(value), type())};
}

Term Term::apply(Opcode op, DType result,
                 std::initializer_list<Term> others) const {
  llvm::SmallVector<dag::InstrId, 3> args{id};
  for (Term other : others)
    args.push_back(other.id);
  return {program, program->instrs.add(op, result, args)};
}

Term operator+(Term a, Operand b) { return combine(Opcode::Add, a, b); }
Term operator-(Term a, Operand b) { return combine(Opcode::Sub, a, b); }
Term operator*(Term a, Operand b) { return combine(Opcode::Mul, a, b); }
Term operator/(Term a, Operand b) { return combine(Opcode::Div, a, b); }
Term operator-(Term a) { return a.apply(Opcode::Neg, a.type()); }
Term operator&(Term a, Operand b) { return combine(Opcode::And, a, b); }
Term operator|(Term a, Term b) { return combine(Opcode::Or, a, b); }
Term operator^(Term a, Term b) { return combine(Opcode::Xor, a, b); }
Term operator~(Term a) { return a.apply(Opcode::Not, a.type()); }
Term operator<<(Term a, int bits) { return combine(Opcode::Shl, a, bits); }
Term operator>>(Term a, int bits) { return combine(Opcode::Shr, a, bits); }

Term operator<(Term a, Operand b) {
  return a.apply(Opcode::Lt, DType::Bool, {b.withTypeOf(a)});
}

Term operator>(Term a, Operand b) { return b.withTypeOf(a) < a; }

Term operator>=(Term a, Operand b) {
  return b.withTypeOf(a).apply(Opcode::Le, DType::Bool, {a});
}

Term isEqual(Term a, Operand b) {
  return a.apply(Opcode::Eq, DType::Bool, {b.withTypeOf(a)});
}

Term select(Term condition, Operand chosen, Term otherwise) {
  return condition.apply(Opcode::Select, otherwise.type(),
                         {chosen.withTypeOf(otherwise), otherwise});
}

Term abs(Term x) { return x.apply(Opcode::Abs, x.type()); }
Term sqrt(Term x) { return x.apply(Opcode::Sqrt, x.type()); }

Term convert(Term x, DType type) {
  return x.type() == type ? x : x.apply(Opcode::Cast, type);
}

Term toBits(Term x) {
  return x.apply(Opcode::Bitcast, x.byType(DType::UInt64, DType::UInt32));
}

Term fromBits(Term bits) {
  return bits.apply(Opcode::Bitcast, bits.type() == DType::UInt64
                                         ? DType::Float64
                                         : DType::Float32);
}

Term signBit(Term x) { return toBits(x) & toBits(x.constant(-0.0)); }
Term flipSign(Term x, Term sign) { return fromBits(toBits(x) ^ sign); }
Term atLeast(Term x, double lowest) { return select(x < lowest, lowest, x); }
Term atMost(Term x, double highest) { return select(x > highest, highest, x); }

Term mulAdd(Term a, Operand b, Operand c) {
  if (!a.program->hasFma)
    return a * b + c;
  return a.apply(Opcode::MulAdd, a.type(), {b.withTypeOf(a), c.withTypeOf(a)});
}

Term productMinus(Term a, Operand b, Term c) {
  if (a.program->hasFma)
    return mulAdd(a, b, -c);
  Pair x = splitInHalves(a);
  Pair y = splitInHalves(b.withTypeOf(a));
  return x.high * y.high - c + x.high * y.low + x.low * y.high + x.low * y.low;
}

Pair orderedSum(Term a, Term b) {
  Term sum = a + b;
  return {sum, b - (sum - a)};
}

Pair exactSum(Term a, Term b) {
  Term sum = a + b;
  Term ofB = sum - a;
  return {sum, (a - (sum - ofB)) + (b - ofB)};
}

double roundingShift(Term like) { return std::ldexp(1.5, like.fractionBits()); }

/// A long polynomial is evaluated as two chains, of its even and its odd terms,
/// which halves the latency.
Term Polynomial::operator()(Term x) const {
  constexpr size_t maxChain = 6;
  llvm::ArrayRef<double> coefficients = x.byType(forDouble, forSingle);
  if (coefficients.size() <= maxChain)
    return horner(coefficients, 0, 1, x);
  Term square = x * x;
  Term odd = horner(coefficients, 1, 2, square);
  return mulAdd(odd, x, horner(coefficients, 0, 2, square));
}

} // namespace dagplan::scalar::library
