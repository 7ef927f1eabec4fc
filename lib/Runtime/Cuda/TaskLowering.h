// Turns the device tasks of a schedule into calls of the CUDA driver.

#pragma once

#include "Dependencies.h"
#include "GpuMemory.h"
#include "GpuSchedule.h"

namespace dagplan::runtime::gpu {

/// The kernels, addresses and events that a rank's device tasks refer to.
struct LoweringContext {
  const format::PlanFolder &folder;
  const format::RankPlan &plan;
  const Grid &grid;
  GpuPool &gpuPool;
  GpuMemory &memory;
  /// The event of each message that has a Signal, on the grid's first GPU.
  std::span<const cuda::Event> signals;
};

/// Returns the driver calls that do `task` in even steps, or in odd ones.
Work lower(const LoweringContext &context, const DeviceTask &task, int parity);

/// Returns the launch of a kernel whose one parameter is a struct of `words`.
Operation makeLaunch(cuda::FunctionHandle function,
                     std::span<const int64_t> grid,
                     std::span<const int64_t> block, int64_t sharedBytes,
                     std::vector<uint64_t> words);

} // namespace dagplan::runtime::gpu
