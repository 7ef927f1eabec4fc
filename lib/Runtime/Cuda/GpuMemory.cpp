// Lays out a GPU rank's buffers in one range of addresses, with each page on
// the device that the plan chose.

#include "GpuMemory.h"

#include "Runtime/Core/Engine.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include <algorithm>
#include <cassert>
#include <set>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {
namespace {

/// Symbols start here, above all real addresses.
constexpr cuda::DevicePointer firstSymbol = 1ULL << 63;
/// Smaller constants are not worth an allocation of their own.
constexpr int64_t minSharedConstantBytes = 16 << 10;

/// Lays the regions of a rank end to end, in one range of addresses.
class PageList {
public:
  explicit PageList(int64_t pageBytes) : pageBytes(pageBytes) {}

  /// Adds a region and returns its offset. The pages that `own` does not cover
  /// go to `device`.
  int64_t add(int64_t bytes, std::span<const PageRun> own, int64_t device = 0) {
    int64_t first = pages;
    for (const PageRun &run : own)
      append(run.count, run.device);
    append(first + (bytes + pageBytes - 1) / pageBytes - pages, device);
    return first * pageBytes;
  }

  std::vector<PageRun> runs;

private:
  void append(int64_t count, int64_t device) {
    if (count <= 0)
      return;
    if (count > maxArrayBytes / pageBytes - pages)
      fail("the arrays need more than ", maxArrayBytes, " bytes");
    if (runs.empty() || runs.back().device != device)
      runs.push_back({pages, 0, device});
    runs.back().count += count;
    pages += count;
  }

  int64_t pageBytes, pages = 0;
};

std::span<const PageRun> runsOf(const Buffer &buffer) {
  return buffer.placement ? buffer.placement->runs : std::span<const PageRun>();
}

} // namespace

GpuMemory::GpuMemory(const PlanFolder &folder, const RankPlan &plan,
                     const Grid &grid, const GpuSchedule &schedule,
                     GpuQueue &queue, bool shares)
    : plan(plan), grid(grid), queue(queue),
      pageBytes(grid.size() > 1 ? folder.header().gpu->pageBytes
                                : blockAlignment),
      // Between two graphs of a step, another thread's job could use the arena.
      sharesArena(shares && grid.size() == 1 && plan.messages.empty() &&
                  schedule.segments.size() == 1),
      bases(plan.buffers.size(), &whole.address), ownBases(bases.size()),
      symbols(bases.size()) {
  for (const cuda::Gpu *gpu : grid) {
    ordinals.push_back(gpu->ordinal());
    for (const cuda::Gpu *peer : grid)
      areAllLinked &= gpu->reaches(*peer);
  }
  if (shares)
    chooseMovable();
  std::string constants;
  if (!plan.constantsFile.empty())
    constants = readFile(folder.path() / plan.constantsFile);
  int64_t minSharedBytes = std::max(minSharedConstantBytes, pageBytes);
  bool splitsConstants = shares && std::ssize(constants) >= minSharedBytes;
  if (grid.size() > 1)
    checkPeerLinks();

  PageList list(pageBytes);
  int64_t arena = sharesArena ? 0 : list.add(plan.arenaBytes, plan.arenaPages);
  int64_t constantsStart =
      splitsConstants ? 0 : list.add(std::ssize(constants), plan.constantPages);
  std::vector<int64_t> &even = offsets[0];
  even.resize(plan.buffers.size());
  // The other buffers that lie on a single device are packed into shared pages
  // of that device.
  std::vector<std::vector<BufferId>> owned(grid.size());
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id) {
    const Buffer &buffer = plan.buffers[id];
    bool isConstant = buffer.space == Space::Constant;
    if (byteSize(buffer) == 0 || isMovable(id))
      continue;
    if (buffer.space == Space::Arena) {
      even[id] = arena + buffer.offset;
    } else if (isConstant && !splitsConstants) {
      even[id] = constantsStart + buffer.offset;
    } else if (isConstant && byteSize(buffer) >= minSharedBytes) {
      sharedConstants.push_back(queue.constant(
          kindOf(id),
          std::string_view(constants).substr(buffer.offset, byteSize(buffer))));
      ownBases[id] = sharedConstants.back().address;
      bases[id] = &ownBases[id];
    } else if (runsOf(buffer).size() > 1) {
      even[id] = list.add(byteSize(buffer), runsOf(buffer));
    } else {
      owned[deviceOf(id)].push_back(id);
    }
  }
  for (int64_t device = 0; device < std::ssize(grid); ++device) {
    int64_t start = list.add(0, {}), end = start;
    for (BufferId id : owned[device]) {
      even[id] = end;
      end = std::min(alignUp(end + byteSize(plan.buffers[id]), blockAlignment),
                     2 * maxArrayBytes);
    }
    list.add(end - start, {}, device);
  }
  if (list.runs.empty())
    list.add(1, {});
  offsets[1] = even;
  for (auto [input, output] : statePairs(plan))
    std::swap(offsets[1][input], offsets[1][output]);

  pin(schedule.mirrored);
  allocate(list.runs);
  // A lack of memory for the arena is reported while the plan is loaded.
  borrowArena();
  cuda::DevicePointer file = cuda::addressOf(constants.data());
  if (!splitsConstants)
    copy(whole.address + constantsStart, file, std::ssize(constants));
  else
    for (BufferId id = 0; id < std::ssize(plan.buffers); ++id)
      if (const Buffer &buffer = plan.buffers[id];
          buffer.space == Space::Constant && byteSize(buffer) < minSharedBytes)
        copy(address(id, 0), file + buffer.offset, byteSize(buffer));
}

void GpuMemory::chooseMovable() {
  std::set<BufferId> fixed;
  for (auto [input, output] : statePairs(plan))
    fixed.insert({input, output});
  // A step uploads the row of a stream itself.
  for (const Input &input : plan.inputs)
    if (input.role == "stream")
      fixed.insert(input.buffer);

  PageList list(blockAlignment);
  auto add = [&](const cuda::DevicePointer *base, int64_t bytes) {
    cuda::DevicePointer symbol = firstSymbol + list.add(bytes + 1, {});
    baseOfSymbol[symbol] = base;
    return symbol;
  };
  cuda::DevicePointer arena = add(&arenaBase, plan.arenaBytes);
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id) {
    const Buffer &buffer = plan.buffers[id];
    if (byteSize(buffer) == 0 || fixed.contains(id))
      continue;
    if (buffer.space == Space::Input || buffer.space == Space::Output) {
      bases[id] = &ownBases[id];
      symbols[id] = add(bases[id], byteSize(buffer));
    } else if (buffer.space == Space::Arena && sharesArena) {
      bases[id] = &arenaBase;
      symbols[id] = arena;
    }
  }
}

std::optional<MovableAddress>
GpuMemory::resolve(cuda::DevicePointer symbol) const {
  if (symbol < firstSymbol)
    return std::nullopt;
  assert(!baseOfSymbol.empty());
  auto [start, base] = *std::prev(baseOfSymbol.upper_bound(symbol));
  return MovableAddress{base, symbol - start};
}

Block GpuMemory::borrowArena() {
  Block arena = sharesArena ? queue.pool().scratch(plan.arenaBytes) : Block();
  arenaBase = arena.address;
  return arena;
}

BlockKind GpuMemory::kindOf(int64_t bytes,
                            std::span<const PageRun> runs) const {
  BlockKind kind{bytes, ordinals};
  if (grid.size() == 1)
    return kind;
  kind.pageBytes = pageBytes;
  kind.runs = {{0, runs.empty() ? 0 : runs.front().device}};
  // A buffer that starts within a page may have a run beyond a block's pages.
  for (const PageRun &run : runs)
    if (run.first > 0 && run.first * pageBytes < bytes)
      kind.runs.push_back({run.first, run.device});
  return kind;
}

BlockKind GpuMemory::kindOf(BufferId id) const {
  return kindOf(byteSize(plan.buffers[id]), runsOf(plan.buffers[id]));
}

bool GpuMemory::isReachable(const BlockKind &kind) const {
  // The first GPU reaches all pages of its own queue's blocks.
  return grid.size() == 1 || (areAllLinked && kind.gpus == ordinals);
}

void GpuMemory::checkPeerLinks() const {
  std::set<int64_t> owners{0}, users;
  for (const auto *runs : {&plan.arenaPages, &plan.constantPages})
    for (const PageRun &run : *runs)
      owners.insert(run.device);
  for (const Buffer &buffer : plan.buffers)
    for (const PageRun &run : runsOf(buffer))
      if (run.count > 0)
        owners.insert(run.device);
  users.insert(owners.begin(), owners.end());
  for (const Action &action : plan.actions)
    if (const auto *group = std::get_if<Group>(&action))
      for (const TileShare &share : group->shares)
        users.insert(share.device);
  for (int64_t user : users)
    for (int64_t owner : owners)
      if (!grid[user]->reaches(*grid[owner]))
        fail(grid[user]->describe(), " has no peer link to ",
             grid[owner]->describe(),
             ", whose memory it must use; choose linked GPUs with --gpus, or "
             "plan one rank for each GPU");
}

void GpuMemory::allocate(std::span<const PageRun> runs) {
  int64_t pages = runs.back().first + runs.back().count;
  whole = queue.pool().allocate(kindOf(pages * pageBytes, runs), "the arrays");
  cuda::Current current(*grid.front());
  for (const PageRun &run : runs)
    cuda::driver().memsetAsync(whole.address + run.first * pageBytes, 0,
                               run.count * pageBytes, queue.stream());
  cuda::driver().streamSynchronize(queue.stream());
}

void GpuMemory::pin(const std::vector<bool> &mirrored) {
  if (std::ranges::any_of(plan.actions, [](const Action &action) {
        return std::holds_alternative<Check>(action) ||
               std::holds_alternative<Update>(action);
      }))
    faultCount = plan.actions.size();
  int64_t end = alignUp(faultCount * sizeof(Fault), alignment);
  mirrorOffsets.resize(plan.buffers.size());
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id) {
    if (!mirrored[id])
      continue;
    mirrorOffsets[id] = end;
    // Even an empty buffer has an address of its own.
    int64_t bytes = std::max<int64_t>(byteSize(plan.buffers[id]), 1);
    end = std::min(alignUp(end + bytes, alignment), maxArrayBytes);
  }
  if (end == 0)
    return;
  pinned = cuda::allocatePinned(*grid.front(), end, "staging");
  std::fill_n(pinned.get(), end, 0);
}

int64_t GpuMemory::deviceOf(BufferId id) const {
  std::span<const PageRun> runs = runsOf(plan.buffers[id]);
  return runs.empty() ? 0 : runs.front().device;
}

std::vector<DeviceRange> GpuMemory::rangesByDevice(BufferId id) const {
  int64_t bytes = byteSize(plan.buffers[id]);
  std::span<const PageRun> runs = runsOf(plan.buffers[id]);
  std::vector<DeviceRange> ranges{{0, bytes, deviceOf(id)}};
  for (size_t k = 1; k < runs.size(); ++k) {
    int64_t begin = runs[k].first * pageBytes - offsets[0][id] % pageBytes;
    ranges.back().end = begin;
    ranges.push_back({begin, bytes, runs[k].device});
  }
  return ranges;
}

cuda::DevicePointer GpuMemory::addTable(int64_t device,
                                        std::span<const std::byte> bytes) {
  tables.push_back(
      cuda::allocate(*grid[device], std::ssize(bytes), "a kernel's arguments"));
  cuda::DevicePointer address = cuda::addressOf(tables.back().get());
  copy(address, cuda::addressOf(bytes.data()), std::ssize(bytes));
  return address;
}

} // namespace dagplan::runtime::gpu
