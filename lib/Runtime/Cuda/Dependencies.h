// Units of GPU work, and the order that their use of memory imposes on them.

#pragma once

#include "dagplan/Runtime/Cuda/Gpu.h"

#include <functional>
#include <map>
#include <span>
#include <vector>

namespace dagplan::runtime::gpu {

struct Range {
  cuda::DevicePointer begin;
  int64_t bytes;
};

/// Enqueues a launch, a copy or an event on a stream whose GPU is current.
using Operation = std::function<void(cuda::StreamHandle)>;

struct Patch;

/// The operations of one task, and the memory that they use. Each device runs
/// its own operations in order, at the same time as the other devices.
struct Work {
  std::vector<Range> reads, writes;
  std::map<int64_t, std::vector<Operation>> byDevice;
  /// These belong to the launches that have movable addresses.
  std::vector<std::shared_ptr<Patch>> patches;
};

/// Returns, for each of `works`, the indices of the earlier ones that it must
/// follow, in rising order.
std::vector<std::vector<size_t>> findDependencies(std::span<const Work> works);

} // namespace dagplan::runtime::gpu
