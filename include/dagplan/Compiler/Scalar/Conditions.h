// Proves that a condition on integers never holds, such as that an index is out
// of range in the branch that uses it.

#pragma once

#include "dagplan/Compiler/Scalar/Simplifier.h"

namespace dagplan::scalar {

/// Returns true only if the Bool `condition` is false for all values of what it
/// depends on. The proof splits the ranges of integers at the constants that
/// they are compared with, and gives up after a fixed number of cases.
bool isNeverTrue(const Simplifier &scalars, InstrId condition);

} // namespace dagplan::scalar
