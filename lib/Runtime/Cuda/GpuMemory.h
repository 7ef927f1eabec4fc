// Gives each buffer of a GPU rank its address on the GPUs and, if the host
// needs it, a mirror in pinned host memory.

#pragma once

#include "GpuPool.h"
#include "Kernels/Arguments.h"
#include "dagplan/Runtime/Cuda/PagedMemory.h"

namespace dagplan::runtime::gpu {

/// A range of a buffer's bytes that lies on one device.
struct DeviceRange {
  int64_t begin, end, device;
};

/// All memory of one rank. The constants are loaded, and all else starts as
/// zero.
class GpuMemory {
public:
  /// `stream` is on the grid's first GPU. All arguments but `mirrored` must
  /// outlive this.
  GpuMemory(const format::PlanFolder &folder, const format::RankPlan &plan,
            const Grid &grid, const std::vector<bool> &mirrored,
            cuda::StreamHandle stream);

  cuda::DevicePointer address(format::BufferId id, int64_t step) const {
    return base + offsets[step & 1][id];
  }
  /// Whether any state trades places with its output between steps.
  bool alternates() const { return offsets[0] != offsets[1]; }
  /// Returns the device that holds the buffer's first page.
  int64_t deviceOf(format::BufferId id) const;
  /// Returns ranges that cover the buffer, in order.
  std::vector<DeviceRange> rangesByDevice(format::BufferId id) const;

  /// The buffer must be mirrored. Its mirror is padded to the plan's alignment.
  char *mirror(format::BufferId id) const {
    return pinned.get() + mirrorOffsets[id];
  }
  /// Returns one Fault for each action, or none if no action can fail.
  std::span<Fault> faults() const {
    return {reinterpret_cast<Fault *>(pinned.get()), faultCount};
  }

  /// Copies between any two addresses on the host or the GPUs, and waits for
  /// the copy.
  void copy(cuda::DevicePointer to, cuda::DevicePointer from,
            int64_t bytes) const;
  /// Copies `bytes` to new memory on `device`, for a kernel to read.
  cuda::DevicePointer addTable(int64_t device,
                               std::span<const std::byte> bytes);

private:
  void allocate(std::span<const format::PageRun> runs);
  void checkPeerLinks(std::span<const format::PageRun> runs) const;
  void pin(const std::vector<bool> &mirrored);

  const format::RankPlan &plan;
  const Grid &grid;
  cuda::StreamHandle stream;
  int64_t pageBytes;
  /// A rank with one device uses `whole`, and one with several uses `paged`.
  cuda::DeviceMemory whole;
  std::optional<cuda::PagedMemory> paged;
  cuda::DevicePointer base = 0;
  /// The offset of each buffer from `base`, in even and in odd steps.
  std::array<std::vector<int64_t>, 2> offsets;
  std::vector<cuda::DeviceMemory> tables;
  cuda::PinnedMemory pinned;
  std::vector<int64_t> mirrorOffsets;
  size_t faultCount = 0;
};

} // namespace dagplan::runtime::gpu
