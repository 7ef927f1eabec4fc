#pragma once

#include "Builtins.h"
#include "Devices.h"
#include "dagplan/Runtime/Cuda/PagedMemory.h"

namespace dagplan::runtime::gpu {

/// Bytes of a buffer that lie on one position of the grid.
struct Stretch {
  int64_t begin, end, device;
};

/// All memory of one rank: its buffers on the GPUs, with its constants loaded
/// and all else zero, and the pinned memory through which the host takes part.
class Memory {
public:
  /// `stream` is on the grid's first GPU. All arguments but `mirrored` must
  /// outlive this.
  Memory(const format::PlanFolder &folder, const format::RankPlan &plan,
         const Grid &grid, const std::vector<bool> &mirrored,
         cuda::StreamHandle stream);

  cuda::DevicePointer address(format::BufferId id, int64_t step) const {
    return base + offsets[step & 1][id];
  }
  /// Whether any state trades places with its output between steps.
  bool alternates() const { return offsets[0] != offsets[1]; }
  /// Where its first page is.
  int64_t homeOf(format::BufferId id) const;
  /// All of a buffer, in order.
  std::vector<Stretch> stretchesOf(format::BufferId id) const;

  /// Of a mirrored buffer. It is padded to the plan's alignment.
  char *mirror(format::BufferId id) const {
    return pinned.get() + mirrorOffsets[id];
  }
  /// One for each action, or none if no action can fail.
  std::span<Fault> faults() const {
    return {reinterpret_cast<Fault *>(pinned.get()), faultCount};
  }

  /// Between any two addresses on the host or the GPUs, and waits for it.
  void copy(cuda::DevicePointer to, cuda::DevicePointer from,
            int64_t bytes) const;
  /// A copy of `bytes` that a kernel on `device` reads.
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
  /// One of the two, for one device or for several.
  cuda::DeviceMemory whole;
  std::optional<cuda::PagedMemory> paged;
  cuda::DevicePointer base = 0;
  /// In even and in odd steps.
  std::array<std::vector<int64_t>, 2> offsets;
  std::vector<cuda::DeviceMemory> tables;
  cuda::PinnedMemory pinned;
  std::vector<int64_t> mirrorOffsets;
  size_t faultCount = 0;
};

} // namespace dagplan::runtime::gpu
