// The angle and the length of a point: inverse trigonometric functions, and the
// hypotenuse.

#include "Functions.h"

#include <cmath>
#include <numbers>

namespace dagplan::scalar::library {
namespace {

using std::numbers::pi;

/// (asin(s) / s - 1) / s^2 as a function of s^2, for |s| up to 1/2.
const Polynomial asinTail{
    {0x1.555555555554fp-3, 0x1.3333333336da5p-4, 0x1.6db6db684b6a1p-5,
     0x1.f1c71f95269afp-6, 0x1.6e8b2b3b10be4p-6, 0x1.1c593c7b1d958p-6,
     0x1.c87265d47ef49p-7, 0x1.8522ddffa6208p-7, 0x1.ff5fc4d14c735p-8,
     0x1.06b9d26d10838p-6, -0x1.603991d6060e0p-7, 0x1.cd864394d2ff2p-6},
    {0x1.55555ep-3, 0x1.332732p-4, 0x1.70a6bcp-5, 0x1.b311d2p-6,
     0x1.37fe16p-5}};

/// (atan(t) / t - 1) / t^2 as a function of t^2, for |t| up to tan(pi / 8).
const Polynomial atanTail{
    {-0x1.5555555555555p-2, 0x1.999999999934ap-3, -0x1.24924924360cbp-3,
     0x1.c71c7185314cbp-4, -0x1.745d0b26b83e7p-4, 0x1.3b1262d95579ep-4,
     -0x1.10fa75382537fp-4, 0x1.dfe61e80903d2p-5, -0x1.a098bb6ba4941p-5,
     0x1.41603647c7a7cp-5, -0x1.3a2b7a07caea9p-6},
    {-0x1.555554p-2, 0x1.99973p-3, -0x1.24202ep-3, 0x1.b80f88p-4,
     -0x1.08432cp-4}};

constexpr double tanOfThreeEighthsPi = std::numbers::sqrt2 + 1;

/// Computes asin(|x|) for |x| below 1/2, and half of acos(|x|) otherwise.
Term smallArcsine(Term x) {
  Term isSmall = abs(x) < 0.5;
  Term square = select(isSmall, x * x, mulAdd(abs(x), -0.5, 0.5));
  Term s = select(isSmall, abs(x), sqrt(square));
  return mulAdd(asinTail(square), square * s, s);
}

Term smallArctangent(Term t) {
  Term square = t * t;
  return mulAdd(atanTail(square), square * t, t);
}

/// The angle of a point in the first quadrant, whose coordinates are finite,
/// have a finite sum, and are not both zero. It is measured from the nearest of
/// the two axes and the diagonal.
Term quadrantAngle(Term y, Term x) {
  Term isFlat = y * tanOfThreeEighthsPi < x;
  Term isSteep = x * tanOfThreeEighthsPi < y;
  Term rise = select(isFlat, y, select(isSteep, -x, y - x));
  Term run = select(isFlat, x, select(isSteep, y, y + x));
  Term base = select(isFlat, 0, select(isSteep, pi / 2, x.constant(pi / 4)));
  return base + smallArctangent(rise / run);
}

} // namespace

Term asin(Term x) {
  Term angle = smallArcsine(x);
  return flipSign(select(abs(x) < 0.5, angle, mulAdd(angle, -2, pi / 2)),
                  signBit(x));
}

Term acos(Term x) {
  Term angle = flipSign(smallArcsine(x), signBit(x));
  Term outer = mulAdd(angle, 2, select(x < 0, pi, x.constant(0)));
  return select(abs(x) < 0.5, -angle + pi / 2, outer);
}

/// An infinite x is allowed here, because it counts as steep and gives the
/// slope -1 / x, which is zero.
Term atan(Term x) {
  return flipSign(quadrantAngle(abs(x), x.constant(1)), signBit(x));
}

Term atan2(Term y, Term x) {
  // Scaling keeps the sum finite, and lifts the comparisons out of the
  // subnormal numbers.
  Term rise = abs(y), run = abs(x);
  Term scale = select((rise > 4) | (run > 4), 0.25, x.constant(0x1p60));
  Term angle = quadrantAngle(rise * scale, run * scale);
  Term isDiagonal = isEqual(rise, run);
  angle =
      select(isDiagonal, select(isEqual(run, 0), 0, x.constant(pi / 4)), angle);
  return flipSign(select(isEqual(signBit(x), 0), angle, -angle + pi),
                  signBit(y));
}

Term hypot(Term x, Term y) {
  // The squares of numbers between 1 / limit and the limit are normal floats.
  double limit = x.byType(0x1p450, 0x1p40);
  double factor = x.byType(0x1p600, 0x1p88);
  Term larger = select(abs(x) < abs(y), abs(y), abs(x));
  auto scaleFor = [&](double ifLarge, double ifSmall) {
    return select(larger > limit, ifLarge,
                  select(larger < 1 / limit, ifSmall, x.constant(1)));
  };
  Term a = x * scaleFor(1 / factor, factor);
  Term b = y * scaleFor(1 / factor, factor);
  Term length = sqrt(mulAdd(a, a, b * b)) * scaleFor(factor, 1 / factor);
  return select(isEqual(abs(x), INFINITY) | isEqual(abs(y), INFINITY), INFINITY,
                length);
}

} // namespace dagplan::scalar::library
