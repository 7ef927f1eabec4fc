// Logarithms, inverse hyperbolic functions and powers. With s = f / (2 + f),
// log(1 + f) is 2 atanh(s), whose series has only odd powers of s.

#include "Functions.h"

#include <cmath>
#include <numbers>

namespace dagplan::scalar::library {
namespace {

/// (2 atanh(s) - 2 s) / s^3 as a function of s^2, for |s| up to 3 - sqrt(8).
const Polynomial logTail{{0x1.5555555555558p-1, 0x1.99999999952d7p-2,
                          0x1.2492492df281ap-2, 0x1.c71c62e3f11e6p-3,
                          0x1.7462b51cb66b1p-3, 0x1.39fe51a7c18f9p-3,
                          0x1.2b5900de53b32p-3},
                         {0x1.55555cp-1, 0x1.997c2ep-2, 0x1.2ee656p-2}};

/// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, in the same way.
const Polynomial preciseLogTail{{0x1.999999999999ap-2, 0x1.2492492492521p-2,
                                 0x1.c71c71c6eaa10p-3, 0x1.745d177a96056p-3,
                                 0x1.3b1395d2190c1p-3, 0x1.1118c7e4b0917p-3,
                                 0x1.df7cc8e5fa539p-4, 0x1.e02e6fff27908p-4},
                                {0x1.9999a4p-2, 0x1.247a3p-2, 0x1.d80726p-3}};

/// Writes a positive, finite x as 2^exponent (1 + f), with 1 + f between the
/// square roots of 1/2 and 2.
struct Normalized {
  explicit Normalized(Term x) {
    int bits = x.fractionBits();
    double unit = std::ldexp(1, bits);
    Term isSubnormal = x < std::ldexp(1, 1 - x.exponentBias());
    Term normal = toBits(select(isSubnormal, x * unit, x));
    Term one = toBits(x.constant(1));
    Term lowest = toBits(x.constant(std::numbers::sqrt2 / 2));
    Term moved = normal + (one - lowest);
    f = fromBits((moved & (unit - 1)) + lowest) - 1;
    // Some vector units cannot convert a 64-bit integer, so the exponent is
    // placed in the fraction bits of a float instead.
    double offset = unit + x.exponentBias();
    exponent = fromBits(moved >> bits | toBits(x.constant(unit))) -
               select(isSubnormal, offset + bits, x.constant(offset));
  }

  /// log(1 + f) is f - s (f - s^2 logTail), since 2 s is f - s f.
  Term logOfFraction() const {
    Term s = f / (f + 2);
    Term square = s * s;
    return mulAdd(mulAdd(logTail(square), square, -f), s, f);
  }

  Term exponent, f;
};

/// Returns `usual` where x is positive and finite. Elsewhere the logarithms of
/// all bases agree, and this gives their value.
Term withSpecialLogs(Term x, Term usual) {
  Term special = select(isEqual(x, 0), -INFINITY, select(x < 0, NAN, x));
  return select((x > 0) & (x < INFINITY), usual, special);
}

/// Computes log(x) with 11 bits more than a float has, because a power's
/// relative error is the absolute error of y log(x), and that product reaches
/// 745.
Pair preciseLog(Term x) {
  Normalized parts(x);
  Pair divisor = orderedSum(x.constant(2), parts.f);
  Term inverse = x.constant(1) / divisor.high;
  Term s = parts.f * inverse;
  Term sLow =
      mulAdd(s, divisor.low, productMinus(s, divisor.high, parts.f)) * -inverse;

  Term square = s * s;
  Term cube = square * s;
  Term cubeLow =
      mulAdd(productMinus(s, s, square), s, productMinus(square, s, cube));
  double twoThirds = x.byType<double>(2.0 / 3, 2.0F / 3);
  double twoThirdsLow = x.byType(0x1p-53 / 3, -0x1p-24 / 3);
  Term cubic = cube * twoThirds;
  Term low = mulAdd(cubeLow, twoThirds, productMinus(cube, twoThirds, cubic));
  // The rounding error of s is added too, multiplied by the logarithm's
  // derivative in s, which is 2 / (1 - s^2).
  low = mulAdd(sLow, mulAdd(mulAdd(square, 2, 2), square, 2), low);
  low = mulAdd(parts.exponent, logOfTwo(x).low, low);

  Pair linear = orderedSum(parts.exponent * logOfTwo(x).high, s + s);
  Pair leading = orderedSum(linear.high, cubic);
  Term tail = mulAdd(preciseLogTail(square), square, twoThirdsLow);
  Pair sum = orderedSum(leading.high,
                        mulAdd(cube, tail, low + (linear.low + leading.low)));
  return {withSpecialLogs(x, sum.high), sum.low};
}

/// Computes log(1 + t), where t is a formula of x that tends to 2 x. For a huge
/// x that formula overflows, so log(x) + log(2) takes its place.
Term logOfNearlyTwice(Term x, Term t) {
  Term isHuge = x > 0x1p60;
  return log1p(select(isHuge, x, t)) +
         select(isHuge, std::numbers::ln2, x.constant(0));
}

/// The argument must not be negative.
Term isWhole(Term magnitude) {
  double unit = std::ldexp(1, magnitude.fractionBits());
  return (magnitude >= unit) | isEqual(magnitude + unit - unit, magnitude);
}

} // namespace

Term log(Term x) {
  Normalized parts(x);
  Term low = mulAdd(parts.exponent, logOfTwo(x).low, parts.logOfFraction());
  return withSpecialLogs(x, mulAdd(parts.exponent, logOfTwo(x).high, low));
}

Term log2(Term x) {
  Normalized parts(x);
  return withSpecialLogs(
      x, mulAdd(parts.logOfFraction(), std::numbers::log2e, parts.exponent));
}

Term log10(Term x) {
  Normalized parts(x);
  // These are the two parts of log10(2).
  double high = x.byType(0x1.34413509f78p-2, 0x1.3442p-2);
  double low = x.byType(0x1.fef311f12b358p-46, -0x1.95ec1p-19);
  Term rest =
      mulAdd(parts.logOfFraction(), std::numbers::log10e, parts.exponent * low);
  return withSpecialLogs(x, mulAdd(parts.exponent, high, rest));
}

Term log1p(Term x) {
  // The rounding error of 1 + x counts with the derivative, 1 / (1 + x).
  Pair sum = exactSum(x.constant(1), x);
  Normalized parts(sum.high);
  Term low = mulAdd(parts.exponent, logOfTwo(x).low, sum.low / sum.high);
  Term usual =
      mulAdd(parts.exponent, logOfTwo(x).high, parts.logOfFraction() + low);
  return copySign(withSpecialLogs(sum.high, usual), x);
}

Term asinh(Term x) {
  Term t = abs(x) + x * x / (sqrt(mulAdd(x, x, 1)) + 1);
  return flipSign(logOfNearlyTwice(abs(x), t), signBit(x));
}

Term acosh(Term x) {
  Term excess = x - 1;
  Term t = excess + sqrt(mulAdd(excess, excess, excess * 2));
  return select(x < 1, NAN, logOfNearlyTwice(x, t));
}

Term atanh(Term x) {
  Term twice = abs(x) * 2;
  Term t = mulAdd(twice, abs(x) / (-abs(x) + 1), twice);
  return select(abs(x) > 1, NAN, flipSign(log1p(t) * 0.5, signBit(x)));
}

Term pow(Term x, Term y) {
  // Clamping is harmless: any larger exponent is also even, and also gives 0, 1
  // or infinity.
  double largest = x.byType(0x1p70, 0x1p40);
  Term bounded = atMost(atLeast(y, -largest), largest);
  Pair logarithm = preciseLog(abs(x));
  Term product = bounded * logarithm.high;
  Term magnitude = exp(
      Pair{product, mulAdd(bounded, logarithm.low,
                           productMinus(bounded, logarithm.high, product))});

  Term isInteger = isWhole(abs(y));
  Term isOdd = isInteger & ~isWhole(abs(y) * 0.5);
  Term power = select(isOdd, flipSign(magnitude, signBit(x)), magnitude);
  power = select((x < 0) & (x > -INFINITY) & ~isInteger, NAN, power);
  return select(isEqual(x, 1) | isEqual(y, 0), 1, power);
}

/// Writes |x| as 8^n m, and refines a Taylor polynomial for the root of m by a
/// step of Halley's method and one of Newton's. The residual of the last step
/// is exact enough for the root of a cube to come out exactly.
Term cbrt(Term x) {
  Normalized parts(abs(x));
  double shift = roundingShift(x) + x.exponentBias();
  Term biased = mulAdd(parts.exponent, 1.0 / 3, shift);
  Term leftOver = mulAdd(biased - shift, -3, parts.exponent);
  auto raised = [&](double base) {
    return select(leftOver > 0, base,
                  select(leftOver < 0, 1 / base, x.constant(1)));
  };
  Term f = parts.f;
  Term m = (f + 1) * raised(2);
  Term y = mulAdd(mulAdd(mulAdd(f, 5.0 / 81, -1.0 / 9), f, 1.0 / 3), f, 1) *
           raised(0x1.428a2f98d728bp0);
  Term cube = y * y * y;
  y = y * mulAdd(m, 2, cube) / mulAdd(cube, 2, m);
  Term square = y * y;
  Term residual =
      mulAdd(productMinus(y, y, square), y, productMinus(square, y, m));
  Term root = (y - residual / (square * 3)) *
              fromBits(toBits(biased) << x.fractionBits());
  return select((abs(x) > 0) & (abs(x) < INFINITY), flipSign(root, signBit(x)),
                x);
}

} // namespace dagplan::scalar::library
