#pragma once

#include "Devices.h"
#include "dagplan/Runtime/Core/Profile.h"

namespace dagplan::runtime::gpu {

/// The sums over the grid's distinct GPUs. Bytes are those read and written by
/// a copy. Flops are by FMA or by matrix instructions, whichever is faster.
Peaks measurePeaks(const Grid &grid);

} // namespace dagplan::runtime::gpu
