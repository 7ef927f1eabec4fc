// Keeps idle blocks by their kind, and cuts small ones from slabs.

#include "dagplan/Runtime/Cuda/MemoryPool.h"

#include "dagplan/Runtime/Cuda/PagedMemory.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <cassert>

namespace dagplan::runtime::gpu {
namespace {

constexpr int64_t minSlabBytes = 2 << 20, minBlocksPerSlab = 8;
/// The pool keeps this much idle memory, or as much as its arrays have ever
/// used at once. A loop then finds all its blocks again, and a program whose
/// shapes never repeat does not fill the GPU.
constexpr int64_t minIdleLimit = 1 << 30;

struct DriverMemory {
  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
  ~DriverMemory() {
    if (whole || paged)
      cuda::finishQuietly(*gpu, stream);
  }

  const cuda::Gpu *gpu = nullptr;
  cuda::StreamHandle stream = nullptr;
  cuda::DeviceMemory whole;
  std::optional<cuda::PagedMemory> paged;
};

std::vector<format::PageRun> pageRunsOf(const BlockKind &kind) {
  std::vector<format::PageRun> runs;
  for (size_t k = 0; k < kind.runs.size(); ++k) {
    auto [first, device] = kind.runs[k];
    int64_t end = k + 1 < kind.runs.size()
                      ? kind.runs[k + 1][0]
                      : (kind.bytes - 1) / kind.pageBytes + 1;
    runs.push_back({first, end - first, device});
  }
  return runs;
}

} // namespace

Block MemoryPool::fromDriver(const BlockKind &kind, std::string_view purpose) {
  assert(kind.bytes > 0 && kind.gpus.front() == gpu.ordinal());
  auto memory = std::make_shared<DriverMemory>();
  memory->gpu = &gpu;
  memory->stream = stream;
  if (kind.gpus.size() == 1) {
    memory->whole = cuda::allocate(gpu, kind.bytes, purpose);
    return {cuda::addressOf(memory->whole.get()), memory};
  }
  std::vector<const cuda::Gpu *> grid;
  for (int ordinal : kind.gpus)
    grid.push_back(&holders.try_emplace(ordinal, ordinal).first->second);
  memory->paged.emplace(grid, pageRunsOf(kind), kind.pageBytes, purpose);
  return {memory->paged->address(), memory};
}

Block MemoryPool::allocate(const BlockKind &kind, std::string_view purpose) {
  std::scoped_lock lock(mutex);
  try {
    return fromDriver(kind, purpose);
  } catch (const Error &) {
    if (idleBytes == 0 && !arena.block.owner)
      throw;
  }
  freeIdle();
  // The plan that needed so large an arena may never run again.
  arena = {};
  return fromDriver(kind, purpose);
}

Block MemoryPool::carve(const BlockKind &kind) {
  BlockKind whole = kind;
  whole.bytes = std::max(minSlabBytes, kind.pageBytes);
  if (kind.runs.size() > 1 || kind.bytes > whole.bytes / minBlocksPerSlab)
    return allocate(kind, "an array");
  Slab &slab = slabs[whole];
  if (!slab.block.owner || slab.usedBytes + kind.bytes > whole.bytes)
    slab = {allocate(whole, "an array")};
  Block block{slab.block.address + slab.usedBytes, slab.block.owner};
  slab.usedBytes += alignUp(kind.bytes, blockAlignment);
  return block;
}

Block MemoryPool::take(const BlockKind &kind) {
  std::scoped_lock lock(mutex);
  if (idle[kind].empty() && exported.contains(kind))
    reclaimExported();
  Block block;
  if (std::vector<Block> &blocks = idle[kind]; !blocks.empty()) {
    block = std::move(blocks.back());
    blocks.pop_back();
    idleBytes -= kind.bytes;
  } else {
    if (idleBytes > std::max(peakBytes, minIdleLimit))
      freeIdle();
    block = carve(kind);
  }
  liveBytes += kind.bytes;
  peakBytes = std::max(peakBytes, liveBytes);
  return block;
}

void MemoryPool::giveBack(const BlockKind &kind, Block block,
                          bool wasExported) {
  std::scoped_lock lock(mutex);
  liveBytes -= kind.bytes;
  idleBytes += kind.bytes;
  if (wasExported)
    exported.emplace(kind, std::move(block));
  else
    idle[kind].push_back(std::move(block));
}

void MemoryPool::reclaimExported() {
  if (exported.empty())
    return;
  cuda::Current current(gpu);
  std::scoped_lock lock(cuda::captureMutex());
  cuda::driver().ctxSynchronize();
  for (auto &[kind, block] : exported)
    idle[kind].push_back(std::move(block));
  exported.clear();
}

void MemoryPool::freeIdle() {
  reclaimExported();
  idle.clear();
  idleBytes = 0;
}

MemoryPool::~MemoryPool() {
  try {
    reclaimExported();
  } catch (const Error &) {
    // A GPU that has failed reads nothing any more.
    exported.clear();
  }
}

Block MemoryPool::scratch(int64_t bytes) {
  std::scoped_lock lock(mutex);
  if (bytes > arena.usedBytes) {
    // The old block is freed first, since the two may not fit together.
    arena = {};
    arena = {allocate({bytes, {gpu.ordinal()}}, "the arrays"), bytes};
  }
  return arena.block;
}

std::pair<int64_t, int64_t> MemoryPool::usage() {
  std::scoped_lock lock(mutex);
  return {liveBytes, idleBytes};
}

} // namespace dagplan::runtime::gpu
