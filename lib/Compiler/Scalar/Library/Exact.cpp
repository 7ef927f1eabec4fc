// The functions that have no rounding error: whole numbers near a float, signs,
// and neighbouring floats.

#include "Functions.h"

#include <cmath>

namespace dagplan::scalar::library {

Term copySign(Term magnitude, Term sign) {
  return flipSign(abs(magnitude), signBit(sign));
}

Term round(Term x) {
  // Floats from this size on have no fraction, so adding it rounds one away.
  double unit = std::ldexp(1, x.fractionBits());
  return flipSign(select(abs(x) < unit, abs(x) + unit - unit, abs(x)),
                  signBit(x));
}

Term floor(Term x) {
  Term nearest = round(x);
  return select(nearest > x, nearest - 1, nearest);
}

/// As in NumPy, both zeros give +0, and a NaN stays one.
Term sign(Term x) { return select(x > 0, 1, select(x < 0, -1, abs(x))); }

/// The bits of floats of one sign are in the order of their magnitudes.
Term nextAfter(Term x, Term target) {
  Term shrinks = (x < target) ^ (x > 0);
  Term neighbour = fromBits(select(shrinks, toBits(x) - 1, toBits(x) + 1));
  Term smallest = x.constant(x.byType(0x1p-1074, 0x1p-149));
  return select((x < target) | (x > target),
                select(isEqual(x, 0), copySign(smallest, target), neighbour),
                select(isEqual(x, target), target, x + target));
}

} // namespace dagplan::scalar::library
