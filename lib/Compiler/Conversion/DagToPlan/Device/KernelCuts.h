// Declares the cutting of a GPU kernel whose values would not fit in a thread's
// registers.

#pragma once

#include "DeviceGroups.h"

namespace dagplan::conversion {

using MapList = llvm::SmallVector<dag::MapOp>;

/// Cuts `maps` into kernels, in the order in which they must run. Each needs at
/// most `maxRegisters` according to `registersOf`, or is a single map.
std::vector<MapList>
cutToFit(KernelMaps maps, llvm::function_ref<int64_t(KernelMaps)> registersOf,
         int64_t maxRegisters);

} // namespace dagplan::conversion
