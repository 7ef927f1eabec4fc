// Exponentials, and the hyperbolic and error functions that are built on them.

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

/// erf(x) / x - 1 as a function of x^2, up to 1.
const Polynomial erfTail{
    {0x1.06eba8214db68p-3, -0x1.812746b0379c1p-2, 0x1.ce2f21a040f66p-4,
     -0x1.b82ce31203772p-6, 0x1.565bccfa44156p-8, -0x1.c02db0665e53dp-11,
     0x1.f9a2be4f731a1p-14, -0x1.f4ca838adb73bp-17, 0x1.b981d78881a5dp-20,
     -0x1.5c131500d3f88p-23, 0x1.d76af6ca49787p-27, -0x1.ac9585a44fe29p-31},
    {0x1.06eba8p-3, -0x1.81273ep-2, 0x1.ce2d1p-4, -0x1.b7fabap-6, 0x1.54127p-8,
     -0x1.a45088p-11, 0x1.4a569p-14}};

/// (1 - erf(x)) exp(x^2) as a function of (x - 3) / (x + 3), for x from 1 to 6,
/// or to 4 in single precision.
const Polynomial scaledErfc{
    {0x1.6e9827d229d2dp-3, -0x1.4e102b9cf8512p-2, 0x1.f6ff20410599bp-3,
     -0x1.336ffbef08cbbp-3, 0x1.258b13b0139fep-4, -0x1.8fa58eb5bd68fp-6,
     0x1.17c838fea5806p-8, 0x1.73101ea8fe252p-11, -0x1.39085a31b18abp-11,
     0x1.7b9fc8eb630e9p-15, 0x1.0cb1db32e0c9fp-14, -0x1.af2329d757293p-17,
     -0x1.0cb4611cc29f6p-17, 0x1.0f9a79cee3e31p-19, 0x1.57a5fe2b9b75ep-20},
    {0x1.6e9826p-3, -0x1.4e1034p-2, 0x1.f70046p-3, -0x1.3366c2p-3,
     0x1.2549b8p-4, -0x1.9ae7ap-6, 0x1.677f64p-9}};

/// Beyond this magnitude of x, exp(x) and even half of it are 0 or infinite.
double saturation(Term x) { return x.byType(746, 105); }

/// Keeps an exponent within `limit`. One below that is replaced by 0, and so is
/// its result, because processors are slow at products that underflow.
struct Saturated {
  Saturated(Term x, double limit)
      : vanishes(x < -limit), exponent(select(vanishes, 0, atMost(x, limit))) {}

  Term result(Term power) const { return select(vanishes, 0, power); }

  Term vanishes, exponent;
};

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

/// Computes exp(x) - 1, for an x whose 2^n is a normal float.
Term expMinusOne(const BinaryReduction &x) {
  Term r = x.remainder();
  Term power =
      fromBits(toBits(x.biased - r.exponentBias()) << r.fractionBits());
  return mulAdd(mulAdd(expTail(r), r * r, r), power, power - 1);
}

/// From this x on, exp(x) - 1 rounds to exp(x), and exp(-x) - 1 to -1.
double oneIsNegligible(Term x) { return x.byType(40, 20); }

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
  Saturated bounded(x, saturation(x));
  BinaryReduction reduced(bounded.exponent);
  return bounded.result(
      timesPowerOfTwo(expOfRemainder(reduced.remainder()), reduced.biased));
}

Term exp(Pair x) {
  Saturated bounded(x.high, saturation(x.high));
  BinaryReduction reduced(bounded.exponent);
  Term isSaturated = ~(abs(x.high) < saturation(x.high));
  Term low =
      mulAdd(reduced.n, -logOfTwo(x.high).low, select(isSaturated, 0, x.low));
  Term r = reduced.exactPart + low;
  Pair leading = orderedSum(r.constant(1), reduced.exactPart);
  Term rest = mulAdd(expTail(r), r * r, leading.low + low);
  return bounded.result(timesPowerOfTwo(leading.high + rest, reduced.biased));
}

Term exp2(Term x) {
  double limit = saturation(x) * std::numbers::log2e;
  double shift = roundingShift(x) + 2 * x.exponentBias();
  Saturated bounded(x, limit);
  Term biased = bounded.exponent + shift;
  Term r = (bounded.exponent - (biased - shift)) * std::numbers::ln2;
  return bounded.result(timesPowerOfTwo(expOfRemainder(r), biased));
}

Term expm1(Term x) {
  BinaryReduction reduced(
      atMost(atLeast(x, -oneIsNegligible(x)), saturation(x)));
  Term large =
      timesPowerOfTwo(expOfRemainder(reduced.remainder()), reduced.biased);
  return copySign(select(x > oneIsNegligible(x), large, expMinusOne(reduced)),
                  x);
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
  Term e = expMinusOne(BinaryReduction(atMost(abs(x) * 2, oneIsNegligible(x))));
  return flipSign(e / (e + 2), signBit(x));
}

/// The result has rounded to 1 where the argument is clamped.
Term erf(Term x) {
  Term magnitude = atMost(abs(x), x.byType(6, 4));
  Term square = magnitude * magnitude;
  Term nearZero = mulAdd(erfTail(square), magnitude, magnitude);
  Term nearOne =
      mulAdd(scaledErfc((magnitude - 3) / (magnitude + 3)), -exp(-square), 1);
  return flipSign(select(magnitude < 1, nearZero, nearOne), signBit(x));
}

} // namespace dagplan::scalar::library
