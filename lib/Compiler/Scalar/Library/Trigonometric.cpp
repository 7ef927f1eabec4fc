// The sine, cosine and tangent, with the reduction of their argument.

#include "Functions.h"
#include "dagplan/Compiler/Scalar/Library.h"

#include <cmath>
#include <numbers>

namespace dagplan::scalar {

/// The first 1,200 binary digits of 2 / pi, in pieces of 48.
llvm::ArrayRef<double> routineTable() {
  static constexpr auto digits = std::to_array<double>(
      {0xa2f9836e4e44, 0x1529fc2757d1, 0xf534ddc0db62, 0x95993c439041,
       0xfe5163abdebb, 0xc561b7246e3a, 0x424dd2e00649, 0x2eea09d1921c,
       0xfe1deb1cb129, 0xa73ee88235f5, 0x2ebb4484e99c, 0x7026b45f7e41,
       0x3991d6398353, 0x39f49c845f8b, 0xbdf9283b1ff8, 0x97ffde05980f,
       0xef2f118b5a0a, 0x6d1f6d367ecf, 0x27cb09b74f46, 0x3f669e5fea2d,
       0x7527bac7ebe5, 0xf17b3d0739f7, 0x8a5292ea6bfb, 0x5fb11f8d5d08,
       0x56033046fc7b});
  return digits;
}

namespace library {
namespace {

/// (sin(r) / r - 1) / r^2 as a function of r^2, for |r| up to pi / 4.
const Polynomial sinTail{{-0x1.5555555555555p-3, 0x1.1111111110ba5p-7,
                          -0x1.a01a019e80693p-13, 0x1.71de379252004p-19,
                          -0x1.ae60069e53ef1p-26, 0x1.5e098556d302ep-33},
                         {-0x1.555552p-3, 0x1.110c24p-7, -0x1.9ac6fcp-13}};

/// (cos(r) - 1 + r^2 / 2) / r^4, in the same way.
const Polynomial cosTail{{0x1.5555555555555p-5, -0x1.6c16c16c16960p-10,
                          0x1.a01a019f4d0edp-16, -0x1.27e4fa15bd814p-22,
                          0x1.1eeb66b683028p-29, -0x1.907c0e63adbb6p-37},
                         {0x1.555554p-5, -0x1.6c12cep-10, 0x1.9bd67p-16}};

/// Pieces that add up to pi / 2, precisely enough for angles below `limit`.
/// Without FMA, they are so short that their products with the count of quarter
/// turns are exact.
struct QuarterTurn {
  llvm::SmallVector<double, 5> pieces;
  double limit;
};

QuarterTurn quarterTurnFor(Term x) {
  if (x.program->hasFma)
    return x.byType<QuarterTurn>(
        {{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110},
         0x1p30},
        {{0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50}, 0x1p13});
  return x.byType<QuarterTurn>(
      {{0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
        0x1.b839a252049c1p-104},
       0x1p20},
      {{0x1.922p0, -0x1.2aep-18, -0x1.deap-31, 0x1.184p-44, 0x1.a62634p-58},
       0x1p12});
}

/// A sum of quarter turns that keeps the whole ones apart, so that no digit of
/// a small remainder is lost.
struct TurnSum {
  /// The magnitude of `term` must be below 2^`exponent`.
  void add(Term term, int exponent) {
    // Each pass removes whole turns, and leaves at most the last binary digit
    // of the term.
    double shift = roundingShift(term);
    for (; exponent > 2; exponent -= term.fractionBits())
      term = term - (term + 4 * shift - 4 * shift);
    Pair sum = exactSum(fraction.high, term);
    Term nearest = sum.high + shift - shift;
    whole = whole + nearest;
    fraction = exactSum(sum.high - nearest, sum.low + fraction.low);
  }

  Term whole;
  Pair fraction;
};

/// An angle as a whole number of quarter turns and a remainder.
struct Angle {
  /// This is an integer, of which only the two lowest bits count.
  Term quarters;
  /// Its magnitude is at most about pi / 4.
  Term remainder;
};

/// Reduces |x|, which must not exceed the limit of its QuarterTurn.
Angle reduceAngle(Term x) {
  Term remainder = abs(x);
  Term shifted = mulAdd(remainder, 2 / std::numbers::pi, roundingShift(x));
  Term count = shifted - roundingShift(x);
  for (double piece : quarterTurnFor(x).pieces)
    remainder = mulAdd(count, -piece, remainder);
  return {toBits(shifted), remainder};
}

/// Reduces |x| for any double, by Payne and Hanek's method. The leading digits
/// of 2 / pi only add whole turns to its product with x, so five pieces of the
/// table are enough for any x.
Angle reduceLargeAngle(Term x) {
  constexpr int pieceBits = 48, pieces = 5;
  // With this biased exponent, the last digit of a double stands for 4.
  constexpr double firstExponent = 1077;
  Term exponent = toBits(abs(x)) >> x.fractionBits();
  // The multiplication and shift divide by 48.
  Term skipped =
      (atLeast(exponent, firstExponent) - firstExponent) * 1366 >> 16;
  Term scaled =
      fromBits(toBits(abs(x)) - (skipped * pieceBits << x.fractionBits()));

  Term zero = x.constant(0);
  TurnSum sum{zero, {zero, zero}};
  for (int k = 0; k < pieces; ++k) {
    Term digits = convert(skipped + k, DType::Int64)
                      .apply(dag::Opcode::At, DType::Float64) *
                  std::ldexp(1, -pieceBits * (k + 1));
    Term product = scaled * digits;
    int size = 103 - pieceBits * k;
    sum.add(product, size);
    if (k + 2 < pieces)
      sum.add(productMinus(scaled, digits, product), size - 53);
    else
      sum.fraction.low =
          sum.fraction.low + productMinus(scaled, digits, product);
  }
  auto [high, low] = sum.fraction;
  constexpr double quarter = std::numbers::pi / 2;
  Term remainder =
      mulAdd(high, quarter, mulAdd(high, 0x1.1a62633145c07p-54, low * quarter));
  // Scaling turned an infinite x into a finite number, so x - x restores the
  // NaN.
  return {toBits(sum.whole + roundingShift(x)), remainder + (x - x)};
}

/// Computes the Sin, Cos or Tan of `x` from the reduction of |x|.
Term ofReducedAngle(dag::Opcode op, Term x, Angle angle) {
  Term r = angle.remainder;
  Term square = r * r;
  Term sine = mulAdd(sinTail(square), square * r, r);
  Term cosine = mulAdd(mulAdd(cosTail(square), square, -0.5), square, 1);
  Term quarters = op == dag::Opcode::Cos ? angle.quarters + 1 : angle.quarters;
  Term isEven = isEqual(quarters & 1, 0);
  Term value = select(isEven, sine, cosine);
  if (op == dag::Opcode::Tan)
    return flipSign(value / select(isEven, cosine, -sine), signBit(x));
  Term sign = quarters >> 1 << x.byType(63, 31);
  return flipSign(value, op == dag::Opcode::Cos ? sign : sign ^ signBit(x));
}

Formula circular(dag::Opcode op, Term x) {
  Term wide = convert(x, DType::Float64);
  Term ofLarge = ofReducedAngle(op, wide, reduceLargeAngle(wide));
  return {ofReducedAngle(op, x, reduceAngle(x)),
          {{abs(x) > quarterTurnFor(x).limit, convert(ofLarge, x.type())}}};
}

} // namespace

Formula sin(Term x) { return circular(dag::Opcode::Sin, x); }
Formula cos(Term x) { return circular(dag::Opcode::Cos, x); }
Formula tan(Term x) { return circular(dag::Opcode::Tan, x); }

} // namespace library
} // namespace dagplan::scalar
