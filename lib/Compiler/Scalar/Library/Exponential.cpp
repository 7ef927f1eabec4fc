// The exponential and the hyperbolic functions.

#include "Functions.h"

#include <numbers>

namespace dagplan::scalar::library {
namespace {

/// (exp(r) - 1 - r) / r^2, for |r| up to log(2) / 2.
const Polynomial expTail{
    {0x1.0000000000001p-1, 0x1.5555555555556p-3, 0x1.5555555553d37p-5,
     0x1.11111111109a6p-7, 0x1.6c16c1789d1d7p-10, 0x1.a01a01a7cebcdp-13,
     0x1.a019b8ca26fcfp-16, 0x1.71de0d85293b8p-19, 0x1.2891d4ffbb0f9p-22,
     0x1.af390ba7e6f47p-26},
    {0x1p-1, 0x1.5554dcp-3, 0x1.555518p-5, 0x1.120be2p-7, 0x1.6d117cp-10}};

/// (sinh(x) / x - 1) / x^2 as a function of x^2, up to 1.
const Polynomial sinhTail{
    {0x1.5555555555555p-3, 0x1.11111111110fdp-7, 0x1.a01a01a01ee70p-13,
     0x1.71de3a4e14f40p-19, 0x1.ae6460fae3728p-26, 0x1.611cb330c1fe8p-33,
     0x1.b41232cf9950fp-41},
    {0x1.555556p-3, 0x1.11111ep-7, 0x1.a009p-13, 0x1.78a70ep-19}};

/// Beyond this magnitude of x, exp(x) and even half of it are 0 or infinite.
double saturation(Term x) { return x.byType(746, 105); }

Term saturate(Term x) {
  return atMost(atLeast(x, -saturation(x)), saturation(x));
}

/// Writes x as n log(2) + r, with a whole n.
struct BinaryReduction {
  explicit BinaryReduction(Term x) {
    double shift = roundingShift(x) + 2 * x.exponentBias();
    biased = mulAdd(x, std::numbers::log2e, shift);
    n = biased - shift;
    exactPart = mulAdd(n, -logOfTwo(x).high, x);
  }

  Term remainder() const { return mulAdd(n, -logOfTwo(n).low, exactPart); }

  /// Its low bits are n plus twice the bias of an exponent.
  Term biased;
  Term n;
  /// The remainder before n times the low part of log(2) is subtracted.
  Term exactPart;
};

/// Multiplies by 2^n in two factors, since 2^n itself may be out of range. Only
/// the second multiplication can round.
Term timesPowerOfTwo(Term x, Term biased) {
  Term first = toBits(biased) >> 1 << x.fractionBits();
  Term second = (toBits(biased) << x.fractionBits()) - first;
  return x * fromBits(first) * fromBits(second);
}

Term expOfRemainder(Term r) { return mulAdd(mulAdd(expTail(r), r, 1), r, 1); }

/// Computes exp(|x|) / 2, which stays finite a little further than exp does.
Term halfExpOfAbs(Term x) {
  BinaryReduction reduced(atMost(abs(x), saturation(x)));
  return timesPowerOfTwo(expOfRemainder(reduced.remainder()),
                         reduced.biased - 1);
}

} // namespace

Pair logOfTwo(Term like) {
  return {like.constant(like.byType(0x1.62e42fefa38p-1, 0x1.62e4p-1)),
          like.constant(like.byType(0x1.ef35793c7673p-45, 0x1.7f7d1cp-20))};
}

Term exp(Term x) {
  BinaryReduction reduced(saturate(x));
  return timesPowerOfTwo(expOfRemainder(reduced.remainder()), reduced.biased);
}

Term exp(Pair x) {
  BinaryReduction reduced(saturate(x.high));
  Term isSaturated = ~(abs(x.high) < saturation(x.high));
  Term low =
      mulAdd(reduced.n, -logOfTwo(x.high).low, select(isSaturated, 0, x.low));
  Term r = reduced.exactPart + low;
  Pair leading = orderedSum(r.constant(1), reduced.exactPart);
  Term rest = mulAdd(expTail(r), r * r, leading.low + low);
  return timesPowerOfTwo(leading.high + rest, reduced.biased);
}

Term sinh(Term x) {
  Term magnitude = abs(x);
  Term square = x * x;
  Term half = halfExpOfAbs(x);
  Term nearZero = mulAdd(sinhTail(square), square * magnitude, magnitude);
  return flipSign(
      select(magnitude < 1, nearZero, half - x.constant(0.25) / half),
      signBit(x));
}

Term cosh(Term x) {
  Term half = halfExpOfAbs(x);
  return half + x.constant(0.25) / half;
}

/// With e = exp(2 |x|) - 1, tanh is e / (e + 2). That rounds to 1 well before
/// the point at which the argument is clamped.
Term tanh(Term x) {
  BinaryReduction reduced(atMost(abs(x) * 2, x.byType(40, 20)));
  Term r = reduced.remainder();
  Term power =
      fromBits(toBits(reduced.biased - x.exponentBias()) << x.fractionBits());
  Term e = mulAdd(mulAdd(expTail(r), r * r, r), power, power - 1);
  return flipSign(e / (e + 2), signBit(x));
}

} // namespace dagplan::scalar::library
