// Lays out a GPU rank's buffers in one range of addresses, with each page on
// the device that the plan chose.

#include "GpuMemory.h"

#include "Runtime/Core/Engine.h"
#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include <algorithm>
#include <set>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {
namespace {

/// Regions are aligned as the driver aligns its own allocations.
constexpr int64_t regionAlignment = 256;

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
                     const Grid &grid, const std::vector<bool> &mirrored,
                     cuda::StreamHandle stream)
    : plan(plan), grid(grid), stream(stream),
      pageBytes(grid.size() > 1 ? folder.header().gpu->pageBytes
                                : regionAlignment) {
  std::string constants;
  if (!plan.constantsFile.empty())
    constants = readFile(folder.path() / plan.constantsFile);

  PageList list(pageBytes);
  int64_t arena = list.add(plan.arenaBytes, plan.arenaPages);
  int64_t constantsStart = list.add(std::ssize(constants), plan.constantPages);
  std::vector<int64_t> &even = offsets[0];
  even.resize(plan.buffers.size());
  // Inputs and outputs that lie on a single device are packed into shared pages
  // of that device.
  std::vector<std::vector<BufferId>> owned(grid.size());
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id) {
    const Buffer &buffer = plan.buffers[id];
    if (byteSize(buffer) == 0)
      continue;
    if (buffer.space == Space::Arena)
      even[id] = arena + buffer.offset;
    else if (buffer.space == Space::Constant)
      even[id] = constantsStart + buffer.offset;
    else if (runsOf(buffer).size() > 1)
      even[id] = list.add(byteSize(buffer), runsOf(buffer));
    else
      owned[deviceOf(id)].push_back(id);
  }
  for (int64_t device = 0; device < std::ssize(grid); ++device) {
    int64_t start = list.add(0, {}), end = start;
    for (BufferId id : owned[device]) {
      even[id] = end;
      end = std::min(alignUp(end + byteSize(plan.buffers[id]), regionAlignment),
                     2 * maxArrayBytes);
    }
    list.add(end - start, {}, device);
  }
  if (list.runs.empty())
    list.add(1, {});
  offsets[1] = even;
  for (auto [input, output] : statePairs(plan))
    std::swap(offsets[1][input], offsets[1][output]);

  pin(mirrored);
  allocate(list.runs);
  copy(base + constantsStart, cuda::addressOf(constants.data()),
       std::ssize(constants));
}

void GpuMemory::checkPeerLinks(std::span<const PageRun> runs) const {
  std::set<int64_t> owners, users{0};
  for (const PageRun &run : runs)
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
  if (grid.size() > 1) {
    checkPeerLinks(runs);
    base = paged.emplace(grid, runs, pageBytes, "the arrays").address();
  } else {
    whole = cuda::allocate(*grid.front(), runs.front().count * pageBytes,
                           "the arrays");
    base = cuda::addressOf(whole.get());
  }
  cuda::Current current(*grid.front());
  for (const PageRun &run : runs)
    cuda::driver().memsetAsync(base + run.first * pageBytes, 0,
                               run.count * pageBytes, stream);
  cuda::driver().streamSynchronize(stream);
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

void GpuMemory::copy(cuda::DevicePointer to, cuda::DevicePointer from,
                     int64_t bytes) const {
  if (bytes == 0)
    return;
  cuda::Current current(*grid.front());
  cuda::driver().memcpyAsync(to, from, bytes, stream);
  cuda::driver().streamSynchronize(stream);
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
