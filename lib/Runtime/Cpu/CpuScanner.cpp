// Tests the bits of results with vectors, and chooses when each is scanned.

#include "CpuScanner.h"

#include "dagplan/Format/Accesses.h"

#include <algorithm>
#include <cstring>
#include <ranges>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Tests `count` ranges of `bytes` that start `stride` bytes apart. The loader
/// picks the version for the widest vectors that the processor has.
#ifdef __x86_64__
[[gnu::target_clones("default", "avx2", "avx512f")]]
#endif
bool anyBitsMatch(BitTest test, const char *data, int64_t bytes, int64_t count,
                  int64_t stride) {
  using Words = uint64_t __attribute__((vector_size(64)));
  constexpr int64_t width = sizeof(Words);
  Words carries{}, a, b;
  uint64_t carry = 0;
  for (int64_t range = 0; range < count; ++range) {
    const char *first = data + range * stride;
    int64_t done = 0;
    for (; done + 2 * width <= bytes; done += 2 * width) {
      std::memcpy(&a, first + done, width);
      std::memcpy(&b, first + done + width, width);
      carries |=
          ((a & ~test.signs) + test.addend) | ((b & ~test.signs) + test.addend);
    }
    if (done + width <= bytes) {
      std::memcpy(&a, first + done, width);
      carries |= (a & ~test.signs) + test.addend;
      done += width;
    }
    uint64_t word = 0;
    for (; done + 8 <= bytes; done += 8) {
      std::memcpy(&word, first + done, 8);
      carry |= (word & ~test.signs) + test.addend;
    }
    if (uint32_t half = 0; done < bytes) {
      std::memcpy(&half, first + done, 4);
      carry |= (half & ~test.signs) + test.addend;
    }
  }
  carry |= carries[0] | carries[1] | carries[2] | carries[3] | carries[4] |
           carries[5] | carries[6] | carries[7];
  return (carry & test.signs) != 0;
}

} // namespace

TileScan::TileScan(const Buffer &buffer, const Address &address,
                   const Footprint &footprint, int64_t tiles, CheckMode mode,
                   std::atomic<bool> &found)
    : address(&address), footprint(footprint), tiles(tiles),
      itemBytes(itemSize(buffer.dtype)),
      blockElements(byteSize(buffer) / itemBytes / footprint.blocks),
      test(buffer.dtype, mode), found(&found) {}

int64_t TileScan::startOf(int64_t tile) const {
  if (tile == tiles)
    return blockElements;
  if (footprint.segments == 1)
    return tile * footprint.stride;
  return tile / footprint.segments * footprint.stride +
         tile % footprint.segments * footprint.segment;
}

void TileScan::run(int64_t tile, int64_t step) const {
  int64_t start = startOf(tile);
  if (anyBitsMatch(test, address->at(step) + start * itemBytes,
                   (startOf(tile + 1) - start) * itemBytes, footprint.blocks,
                   blockElements * itemBytes))
    *found = true;
}

UpdateLog::UpdateLog(const RankPlan &plan, const Update &update, CheckMode mode,
                     std::atomic<bool> *found)
    : geometry(plan, update), found(found),
      oldRows(byteSize(plan.buffers[update.rows])) {
  if (found)
    test.emplace(plan.buffers[update.array].dtype, mode);
}

void UpdateLog::record(const char *array, const char *rows, int64_t start) {
  firstRow = start;
  int64_t bytes = geometry.count * geometry.rowBytes;
  for (int64_t block = 0; block < geometry.blocks; ++block)
    std::copy_n(array + offsetOf(block), bytes, &oldRows[block * bytes]);
  if (test && anyBitsMatch(*test, rows, std::ssize(oldRows), 1, 0))
    *found = true;
}

void UpdateLog::undo(std::span<char> array) const {
  int64_t bytes = geometry.count * geometry.rowBytes;
  for (int64_t block = 0; block < geometry.blocks; ++block)
    std::copy_n(&oldRows[block * bytes], bytes, &array[offsetOf(block)]);
}

CpuScanner::CpuScanner(const RankPlan &plan, const CpuMemory &memory,
                       const Workers &workers, CheckMode mode)
    : plan(plan), memory(memory), workers(workers), mode(mode) {
  for (BufferId id : watchedBuffers(plan))
    watched.try_emplace(id);
  for (const CarriedResult &carried : carriedResults(plan))
    watched[carried.result].isScannedInStep = true;
  for (const Action &action : plan.actions) {
    const auto *update = std::get_if<Update>(&action);
    if (!update || plan.buffers[update->array].space != Space::Input)
      continue;
    auto entry = watched.find(update->array);
    logs.emplace_back(plan, *update, mode,
                      entry == watched.end() ? nullptr : &entry->second.found);
  }
  addTileScans();
}

void CpuScanner::addTileScans() {
  std::map<BufferId, std::pair<const Group *, int64_t>> lastWriters;
  for (const Action &action : plan.actions)
    forEachAccess(plan, action, [&](BufferId id, bool writes, int64_t launch) {
      if (writes && watched.contains(id))
        lastWriters[id] = {std::get_if<Group>(&action), launch};
    });
  for (const auto &[id, writer] : lastWriters) {
    const auto &[group, launch] = writer;
    if (!group || plan.buffers[id].space != Space::Output)
      continue;
    if (const auto &footprint = group->launches[launch].footprint) {
      tileScans[group].emplace_back(plan.buffers[id], memory[id], *footprint,
                                    group->tiles, mode, watched[id].found);
      watched[id].isScannedInStep = true;
    }
  }
}

UpdateLog *CpuScanner::logOf(const Update &update) {
  auto log = std::ranges::find_if(
      logs, [&](const UpdateLog &each) { return &each.update() == &update; });
  return log == logs.end() ? nullptr : &*log;
}

void CpuScanner::scanStep(int64_t step, std::vector<bool> &found) {
  for (auto &[id, buffer] : watched) {
    // The flag proves nothing, since a later update may have overwritten the
    // value, or an earlier step may have broken off.
    bool isSuspect = !buffer.isScannedInStep ||
                     (buffer.found.load() && buffer.found.exchange(false));
    found[id] = isSuspect && holds(id, step, mode);
  }
}

bool CpuScanner::holds(BufferId id, int64_t step, CheckMode forbids) {
  constexpr int64_t block = 1 << 16;
  BitTest test(plan.buffers[id].dtype, forbids);
  const char *data = memory[id].at(step);
  int64_t bytes = byteSize(plan.buffers[id]);
  if (bytes <= block)
    return anyBitsMatch(test, data, bytes, 1, 0);
  int64_t blocks = (bytes + block - 1) / block;
  std::atomic<bool> found = false;
  workers.pool().run(
      blocks, workers.threadsFor(double(bytes) / bytesPerSecond, blocks),
      [&](int64_t begin, int64_t end, int) {
        if (anyBitsMatch(test, data + begin * block,
                         std::min(end * block, bytes) - begin * block, 1, 0))
          found = true;
      });
  return found;
}

void CpuScanner::undoUpdates(BufferId id, std::span<char> bytes) {
  for (const UpdateLog &log : std::views::reverse(logs))
    if (log.update().array == id)
      log.undo(bytes);
}

} // namespace dagplan::runtime
