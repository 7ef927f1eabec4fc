// Builds a CUDA graph from a list of work, in which independent items can
// overlap.

#pragma once

#include "Dependencies.h"
#include "GpuPool.h"

namespace dagplan::runtime::gpu {

/// Returns a graph, to be launched on the grid's first GPU, that has the effect
/// of doing `works` in order. Each device does at most `streams` of them at
/// once.
cuda::Executable capture(const Grid &grid, std::span<const Work> works,
                         int streams);

} // namespace dagplan::runtime::gpu
