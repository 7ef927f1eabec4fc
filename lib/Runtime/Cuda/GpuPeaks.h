// Measures what a rank's GPUs can do at best, for comparison with a profile.

#pragma once

#include "GpuPool.h"
#include "dagplan/Runtime/Core/Profile.h"

namespace dagplan::runtime::gpu {

/// Returns the sums over the grid's distinct GPUs. The bytes are those that a
/// copy reads and writes. The flops are those of FMA or of matrix instructions,
/// whichever is faster.
Peaks measureGpuPeaks(const Grid &grid);

} // namespace dagplan::runtime::gpu
