// Finds where the innermost loop of a nest should be cut in two.

#pragma once

#include "GuardedArms.h"
#include "NestValues.h"

namespace dagplan::codegen {

/// A long body often begins with a chain of divisions, roots or library
/// functions on which all the rest depends, as a numerical flux does on its
/// wave speed. A processor cannot look far enough ahead to start the next
/// iteration's chain, and so it idles. In a loop of their own, the chains of
/// several iterations overlap.
///
/// Returns the floats that such a first loop must pass on to a second one,
/// which computes `stored`, or nothing if the loop should stay whole. The body
/// must have no reduction, and its invariants must be defined.
llvm::SmallVector<dag::InstrId>
findValuesToPass(llvm::ArrayRef<dag::InstrId> stored, const NestValues &values,
                 const GuardedArms &arms);

} // namespace dagplan::codegen
