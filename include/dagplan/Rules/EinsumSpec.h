// Reads the subscripts of an einsum, such as "ij,jk->ik", and infers its type.

#pragma once

#include "dagplan/Rules/Shapes.h"

#include <string>
#include <vector>

namespace dagplan::rules {

/// One letter for each axis. The strings point into the spec.
struct EinsumLabels {
  std::vector<std::string_view> operands;
  std::string_view result;
};

/// Splits a spec at its commas and its arrow, and checks nothing.
EinsumLabels parseEinsumSpec(std::string_view spec);

/// Removes spaces, and spells out an ellipsis and an implicit result. Most
/// mistakes are left for `inferEinsum` to report.
std::string normaliseEinsumSpec(std::string_view spec, TypeRefs inputs);

/// The spec must be in normal form.
ArrayType inferEinsum(TypeRefs inputs, std::string_view spec);

} // namespace dagplan::rules
