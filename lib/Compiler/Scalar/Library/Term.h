// A notation for writing the routines of library functions as formulas.

#pragma once

#include "dagplan/Dialect/Dag/Expr.h"

namespace dagplan::scalar::library {

/// The instructions of one routine.
struct Program {
  dag::ExprBuilder instrs;
  bool hasFma;
};

/// A float, an unsigned integer or a truth value in a Program. Each operator
/// adds one instruction, and nothing is rewritten.
struct Term {
  Program *program;
  dag::InstrId id;

  DType type() const { return program->instrs[id].type; }
  /// Returns `forDouble` if this term is a float64, and `forSingle` if it is a
  /// float32.
  template <typename T>
  T byType(const T &forDouble, const T &forSingle) const {
    return type() == DType::Float64 ? forDouble : forSingle;
  }
  int fractionBits() const { return byType(52, 23); }
  int exponentBias() const { return byType(1023, 127); }

  /// Makes a constant of this term's type.
  Term constant(double value) const;
  Term apply(dag::Opcode op, DType result,
             std::initializer_list<Term> others = {}) const;
};

/// A term, or a number that takes the type of the term that it meets.
class Operand {
public:
  Operand(Term term) : term(term) {}
  Operand(double number) : number(number) {}

  Term withTypeOf(Term other) const {
    return term.program ? term : other.constant(number);
  }

private:
  Term term{};
  double number = 0;
};

Term operator+(Term a, Operand b);
Term operator-(Term a, Operand b);
Term operator*(Term a, Operand b);
Term operator/(Term a, Operand b);
Term operator-(Term a);
Term operator<(Term a, Operand b);
Term operator>(Term a, Operand b);
Term operator>=(Term a, Operand b);
Term isEqual(Term a, Operand b);
Term operator&(Term a, Operand b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator~(Term a);
Term operator<<(Term a, int bits);
Term operator>>(Term a, int bits);

Term select(Term condition, Operand chosen, Term otherwise);
Term abs(Term x);
Term sqrt(Term x);
Term convert(Term x, DType type);
/// These convert between a float and its bits, as an unsigned integer.
Term toBits(Term x);
Term fromBits(Term bits);
/// The bits of `x` with all but the sign cleared.
Term signBit(Term x);
/// `x` with its sign reversed where `sign`, a `signBit`, is set.
Term flipSign(Term x, Term sign);
/// These clamp `x`, but leave a NaN as it is.
Term atLeast(Term x, double lowest);
Term atMost(Term x, double highest);

/// `a * b + c`, rounded once if the target has FMA.
Term mulAdd(Term a, Operand b, Operand c);
/// `a * b - c` without the product's rounding error, for a `c` near `a * b`.
Term productMinus(Term a, Operand b, Term c);

/// A number that is the sum of two floats, the second much the smaller.
struct Pair {
  Term high, low;
};
/// `a + b` exactly, where `a` is zero or has at least the exponent of `b`.
Pair orderedSum(Term a, Term b);
/// `a + b` exactly.
Pair exactSum(Term a, Term b);

/// Adding this number to a float of less than a third its magnitude rounds the
/// float to a whole number, which can then be read from the low bits of the
/// sum.
double roundingShift(Term like);

/// A polynomial with coefficients for each float type, constant term first.
/// Each one in this folder interpolates its function at the Chebyshev nodes of
/// the interval that its comment states.
struct Polynomial {
  std::initializer_list<double> forDouble, forSingle;

  Term operator()(Term x) const;
};

} // namespace dagplan::scalar::library
