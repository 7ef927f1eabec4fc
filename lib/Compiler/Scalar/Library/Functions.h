// The formulas of the library functions. They have no branches, so that all
// lanes of a vector take the same steps.

#pragma once

#include "Term.h"

namespace dagplan::scalar::library {

/// The logarithm of 2 as a part that any exponent multiplies exactly, and the
/// rest.
Pair logOfTwo(Term like);

Term exp(Term x);
/// With an error of little over half an ulp, so that a power which is a float
/// comes out exactly.
Term exp(Pair x);
Term sinh(Term x);
Term cosh(Term x);
Term tanh(Term x);

Term log(Term x);
Term log10(Term x);
Term pow(Term x, Term y);

/// An angle as a whole number of quarter turns and a remainder.
struct Angle {
  /// An integer, of which only the two lowest bits count.
  Term quarters;
  /// At most about pi / 4 in size.
  Term remainder;
};
/// Whether `reduceAngle` would be inaccurate.
Term isLargeAngle(Term x);
/// These reduce the absolute value of `x`. The second takes any double.
Angle reduceAngle(Term x);
Angle reduceLargeAngle(Term x);
/// Sin, Cos or Tan of `x`, given its reduction.
Term circular(dag::Opcode op, Term x, Angle angle);

Term asin(Term x);
Term acos(Term x);
Term atan(Term x);
Term atan2(Term y, Term x);
Term hypot(Term x, Term y);

} // namespace dagplan::scalar::library
