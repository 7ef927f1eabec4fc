// Hands out GPU memory in the order of one stream. A block that is given back
// can be taken again at once, because the new owner's work follows the old
// owner's.

#pragma once

#include "dagplan/Runtime/Cuda/Gpu.h"

#include <map>
#include <mutex>
#include <vector>

namespace dagplan::runtime::gpu {

/// Blocks are aligned as the driver aligns its own allocations.
constexpr int64_t blockAlignment = 256;

/// The size and the placement of a block. Blocks of one kind can replace each
/// other.
struct BlockKind {
  int64_t bytes;
  /// The GPU of each device. The first is that of the pool.
  std::vector<int> gpus;
  /// With several devices, each run has its first page and its device. It ends
  /// where the next begins, and the last one ends with the block.
  int64_t pageBytes = 0;
  std::vector<std::array<int64_t, 2>> runs;

  auto operator<=>(const BlockKind &) const = default;
};

/// Memory that is not zeroed. When the last copy of `owner` is dropped, that
/// waits for the stream and returns the memory to the driver.
struct Block {
  cuda::DevicePointer address = 0;
  std::shared_ptr<void> owner;
};

/// Any thread may call it. No block may outlive it.
class MemoryPool {
public:
  MemoryPool(const cuda::Gpu &gpu, cuda::StreamHandle stream)
      : gpu(gpu), stream(stream) {}
  ~MemoryPool();

  /// Returns new memory from the driver, for a plan to keep. `purpose` names
  /// the memory in the Error that is thrown if there is not enough.
  Block allocate(const BlockKind &kind, std::string_view purpose);

  /// Returns a block for an array, which is an idle one if possible.
  Block take(const BlockKind &kind);
  /// If the block `wasExported`, other libraries' streams may still be reading
  /// it, so it is taken again only after a wait for the whole GPU.
  void giveBack(const BlockKind &kind, Block block, bool wasExported);

  /// Returns the block that plans share as their arena. It grows as they ask,
  /// and is given up when memory runs out.
  Block scratch(int64_t bytes);

  /// Returns the bytes that arrays are using, and those that are idle.
  std::pair<int64_t, int64_t> usage();

private:
  struct Slab {
    Block block;
    int64_t usedBytes = 0;
  };

  Block fromDriver(const BlockKind &kind, std::string_view purpose);
  Block carve(const BlockKind &kind);
  void reclaimExported();
  void freeIdle();

  const cuda::Gpu &gpu;
  cuda::StreamHandle stream;
  std::recursive_mutex mutex;
  /// The GPUs that hold pages of any block.
  std::map<int, cuda::Gpu> holders;
  std::map<BlockKind, std::vector<Block>> idle;
  std::multimap<BlockKind, Block> exported;
  /// For each placement, the slab from which small blocks are being cut.
  std::map<BlockKind, Slab> slabs;
  Slab arena;
  int64_t liveBytes = 0, peakBytes = 0, idleBytes = 0;
};

} // namespace dagplan::runtime::gpu
