// Gives each buffer of a GPU rank its address on the GPUs and, if the host
// needs it, a mirror in pinned host memory.

#pragma once

#include "GpuPool.h"
#include "GpuSchedule.h"
#include "Kernels/Arguments.h"
#include "Patch.h"

namespace dagplan::runtime::gpu {

/// A range of a buffer's bytes that lies on one device.
struct DeviceRange {
  int64_t begin, end, device;
};

/// The memory of one rank. The constants are loaded, and the rest of its own
/// memory starts as zero.
///
/// If the rank `shares`, its inputs and outputs other than states and streams
/// are movable, and have no memory here. It then also shares its large
/// constants, and its arena if a step is a single graph on one device, without
/// messages.
class GpuMemory {
public:
  /// `queue` is that of the grid's first GPU. It, `plan` and `grid` must
  /// outlive this.
  GpuMemory(const format::PlanFolder &folder, const format::RankPlan &plan,
            const Grid &grid, const GpuSchedule &schedule, GpuQueue &queue,
            bool shares);
  GpuMemory(const GpuMemory &) = delete;

  cuda::DevicePointer address(format::BufferId id, int64_t step) const {
    return *bases[id] + offsets[step & 1][id];
  }
  /// Like `address`, but memory that can move has a fixed stand-in, which no
  /// real address equals.
  cuda::DevicePointer symbol(format::BufferId id, int64_t step) const {
    return symbols[id] ? symbols[id] + offsets[0][id] : address(id, step);
  }
  /// Returns what a `symbol` stands for, or nothing if it is a real address.
  std::optional<MovableAddress> resolve(cuda::DevicePointer symbol) const;

  bool isMovable(format::BufferId id) const {
    return symbols[id] && plan.buffers[id].space != format::Space::Arena;
  }
  void move(format::BufferId id, cuda::DevicePointer to) { ownBases[id] = to; }
  /// The shared arena stays in place while the caller holds the result.
  Block borrowArena();

  /// Returns the size of a buffer, and the placement that the plan chose.
  BlockKind kindOf(format::BufferId id) const;
  /// Whether all devices can use such a block of the rank's queue.
  bool isReachable(const BlockKind &kind) const;

  /// Whether any state trades places with its output between steps.
  bool alternates() const { return offsets[0] != offsets[1]; }
  /// Returns the device that holds the buffer's first page.
  int64_t deviceOf(format::BufferId id) const;
  /// Returns ranges that cover the buffer, in order.
  std::vector<DeviceRange> rangesByDevice(format::BufferId id) const;

  /// Whether the rank has any mirror or Fault.
  bool hasPinnedMemory() const { return bool(pinned); }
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
            int64_t bytes) const {
    queue.copyAndWait(to, from, bytes);
  }
  /// Copies `bytes` to new memory on `device`, for a kernel to read.
  cuda::DevicePointer addTable(int64_t device,
                               std::span<const std::byte> bytes);

private:
  void chooseMovable();
  BlockKind kindOf(int64_t bytes, std::span<const format::PageRun> runs) const;
  void allocate(std::span<const format::PageRun> runs);
  void checkPeerLinks() const;
  void pin(const std::vector<bool> &mirrored);

  const format::RankPlan &plan;
  const Grid &grid;
  GpuQueue &queue;
  int64_t pageBytes;
  bool sharesArena, areAllLinked = true;
  std::vector<int> ordinals;
  Block whole;
  std::vector<Block> sharedConstants;
  cuda::DevicePointer arenaBase = 0;
  /// Each buffer's base is `whole.address`, `arenaBase`, or its own entry of
  /// `ownBases`.
  std::vector<const cuda::DevicePointer *> bases;
  std::vector<cuda::DevicePointer> ownBases;
  /// The offset of each buffer from its base, in even and in odd steps.
  std::array<std::vector<int64_t>, 2> offsets;
  /// The symbol of each buffer's base, or 0 if that never moves.
  std::vector<cuda::DevicePointer> symbols;
  std::map<cuda::DevicePointer, const cuda::DevicePointer *> baseOfSymbol;
  std::vector<cuda::DeviceMemory> tables;
  cuda::PinnedMemory pinned;
  std::vector<int64_t> mirrorOffsets;
  size_t faultCount = 0;
};

} // namespace dagplan::runtime::gpu
