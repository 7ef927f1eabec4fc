// Declares the estimate of how many registers a GPU kernel needs.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::conversion {

/// Returns about how many 32-bit registers a thread needs to run `sweeps`
/// without spilling. The kernel has `buffers` arrays in global memory, and then
/// locals with these offsets.
int64_t estimateRegisters(llvm::ArrayRef<plan::SweepAttr> sweeps,
                          int64_t buffers,
                          llvm::ArrayRef<int64_t> localOffsets);

} // namespace dagplan::conversion
