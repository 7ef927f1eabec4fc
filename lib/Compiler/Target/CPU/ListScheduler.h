// Declares the ordering of a loop's body for a processor's pipelines.

#pragma once

#include "GuardedArms.h"
#include "NestValues.h"

namespace dagplan::codegen {

/// Returns the arithmetic that `roots` still need, in an order that interleaves
/// its independent chains. A processor looks only about a hundred operations
/// ahead, so it would not find them itself. Plain loads and indices are left to
/// their first users. The body must have no reduction.
llvm::SmallVector<dag::InstrId>
scheduleForLatency(llvm::ArrayRef<dag::InstrId> roots, const NestValues &values,
                   const GuardedArms &arms, int64_t registers);

} // namespace dagplan::codegen
