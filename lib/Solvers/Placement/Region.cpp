// Lets buffers whose pages have the same owners reuse each other's memory.

#include "dagplan/Solvers/Placement/Region.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Solvers/Allocation/Allocation.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <optional>

namespace dagplan::placement {
namespace {

using allocation::Request;
using format::PageRun;
using Runs = std::span<const PageRun>;

/// A buffer tries at most this many slots, which keeps the time linear.
constexpr size_t maxSlotsTried = 256;

int64_t pagesOf(Runs runs) { return runs.back().first + runs.back().count; }

/// Returns the page of `outer` from which on it has the owners of `inner`.
std::optional<int64_t> findWithin(Runs inner, Runs outer) {
  for (size_t first = 0; first + inner.size() <= outer.size(); ++first) {
    size_t k = 0;
    for (; k < inner.size(); ++k) {
      const PageRun &own = inner[k], &other = outer[first + k];
      bool isEnd = k == 0 || k + 1 == inner.size();
      if (own.device != other.device || own.count > other.count ||
          (own.count < other.count && !isEnd))
        break;
    }
    if (k == inner.size())
      return outer[first].first + outer[first].count - inner.front().count;
  }
  return std::nullopt;
}

/// A slot is pages with the owners of a split buffer, for one buffer at a time.
struct Slot {
  bool claim(const Request &request) {
    if (request.start == request.end)
      return true;
    auto next = busy.upper_bound(request.start);
    if (next != busy.end() && next->second < request.end)
      return false;
    busy.emplace(request.end, request.start);
    return true;
  }

  int64_t firstPage;
  Runs runs;
  /// The times at which these pages are in use. Each entry maps the end of an
  /// interval to its start.
  std::map<int64_t, int64_t> busy;
};

class Packer {
public:
  Packer(std::span<const Request> requests,
         std::span<const format::Placement> placements, int64_t pageBytes)
      : requests(requests), placements(placements), pageBytes(pageBytes) {
    region.layout.offsets.resize(requests.size());
  }

  /// Buffers with equal runs take turns in slots, and smaller ones first try
  /// the slots of larger ones. What is left of those with one owner lies in a
  /// pool for each device.
  Region run() && {
    std::map<std::vector<int64_t>, std::vector<size_t>> kinds;
    for (size_t id = 0; id < requests.size(); ++id) {
      const format::Placement &placement = placements[id];
      if (requests[id].size == 0)
        continue;
      std::vector<int64_t> key{-pagesOf(placement.runs),
                               placement.spec.empty()};
      for (const PageRun &run : placement.runs)
        key.insert(key.end(), {run.count, run.device});
      kinds[key].push_back(id);
    }
    std::map<int64_t, std::vector<size_t>> pools;
    for (auto &[key, members] : kinds) {
      const format::Placement &kind = placements[members.front()];
      moveIntoSlots(members, kind.runs);
      if (!kind.spec.empty())
        addSlots(members, kind.runs);
      else
        std::ranges::copy(members,
                          std::back_inserter(pools[kind.runs.front().device]));
    }
    for (const auto &[device, members] : pools)
      addPool(members, device);
    return std::move(region);
  }

private:
  /// Leaves in `members` the buffers that found no free slot.
  void moveIntoSlots(std::vector<size_t> &members, Runs runs) {
    for (Slot &slot :
         std::span(slots).first(std::min(slots.size(), maxSlotsTried)))
      if (std::optional<int64_t> page = findWithin(runs, slot.runs))
        std::erase_if(members, [&](size_t id) {
          region.layout.offsets[id] = (slot.firstPage + *page) * pageBytes;
          return slot.claim(requests[id]);
        });
  }

  int64_t append(Runs runs) {
    int64_t first = region.pages.empty() ? 0 : pagesOf(region.pages);
    region.layout.bytes =
        checkedProduct(first + pagesOf(runs), pageBytes, "the arena");
    for (const PageRun &run : runs)
      if (!region.pages.empty() && region.pages.back().device == run.device)
        region.pages.back().count += run.count;
      else
        region.pages.push_back({first + run.first, run.count, run.device});
    return first;
  }

  void addSlots(std::span<const size_t> members, Runs runs) {
    std::vector<Request> turns;
    for (size_t id : members)
      turns.push_back({requests[id].start, requests[id].end, 1});
    allocation::Solution order = allocation::solve(turns);
    size_t first = slots.size();
    for (int64_t k = 0; k < std::max<int64_t>(order.bytes, !members.empty());
         ++k)
      slots.push_back({append(runs), runs});
    for (size_t k = 0; k < members.size(); ++k) {
      Slot &slot = slots[first + order.offsets[k]];
      slot.claim(turns[k]);
      region.layout.offsets[members[k]] = slot.firstPage * pageBytes;
    }
  }

  void addPool(std::span<const size_t> members, int64_t device) {
    if (members.empty())
      return;
    std::vector<Request> own;
    for (size_t id : members)
      own.push_back(requests[id]);
    allocation::Solution pool = allocation::solve(own);
    // A buffer that is never live must lie on its owner's pages too.
    pool.bytes =
        std::max(pool.bytes, std::ranges::max(own, {}, &Request::size).size);
    PageRun run{0, divideUp(pool.bytes, pageBytes), device};
    int64_t start = append({&run, 1}) * pageBytes;
    region.layout.bytes = start + pool.bytes;
    for (size_t k = 0; k < members.size(); ++k)
      region.layout.offsets[members[k]] = start + pool.offsets[k];
  }

  std::span<const Request> requests;
  std::span<const format::Placement> placements;
  int64_t pageBytes;
  std::vector<Slot> slots;
  Region region;
};

} // namespace

Region packByOwner(std::span<const Request> requests,
                   std::span<const format::Placement> placements,
                   int64_t pageBytes) {
  assert(requests.size() == placements.size());
  return Packer(requests, placements, pageBytes).run();
}

format::Placement placedAt(format::Placement placement, int64_t offset,
                           int64_t bytes, int64_t pageBytes) {
  if (placement.spec.empty() && bytes > 0)
    placement.runs.front().count =
        divideUp(offset % pageBytes + bytes, pageBytes);
  return placement;
}

} // namespace dagplan::placement
