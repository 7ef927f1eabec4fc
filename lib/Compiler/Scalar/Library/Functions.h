// The routines that the formulas in Rules/Opcodes.def call. They have no
// branches, so that all lanes of a vector take the same steps.

#pragma once

#include "Term.h"

#include <optional>

namespace dagplan::scalar::library {

/// Returns log(2) in the type of `like`. The high part is so short that its
/// product with any exponent is exact.
Pair logOfTwo(Term like);

/// Rounds to the nearest whole number, and a tie to the even one.
Term round(Term x);
Term floor(Term x);
Term sign(Term x);
Term copySign(Term magnitude, Term sign);
Term nextAfter(Term x, Term target);

Term exp(Term x);
/// The error of this one is little over half an ulp, so that a power which a
/// float can represent comes out exactly.
Term exp(Pair x);
Term exp2(Term x);
Term expm1(Term x);
Term sinh(Term x);
Term cosh(Term x);
Term tanh(Term x);
Term erf(Term x);

Term log(Term x);
Term log2(Term x);
Term log10(Term x);
Term log1p(Term x);
Term asinh(Term x);
Term acosh(Term x);
Term atanh(Term x);
Term pow(Term x, Term y);
Term cbrt(Term x);

/// A function's value, where some arguments may need a slower formula.
struct Formula {
  /// The slower formula, and the arguments for which it is needed.
  struct Rare {
    Term condition, value;
  };
  Formula(Term usual, std::optional<Rare> rare = {})
      : usual(usual), rare(rare) {}

  Term usual;
  std::optional<Rare> rare;
};

Formula sin(Term x);
Formula cos(Term x);
Formula tan(Term x);

Term asin(Term x);
Term acos(Term x);
Term atan(Term x);
Term atan2(Term y, Term x);
Term hypot(Term x, Term y);

} // namespace dagplan::scalar::library
