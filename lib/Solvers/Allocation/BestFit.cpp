// The quickest packer, which works like a best-fit allocator at run time.

#include "Packers.h"

#include "dagplan/Support/Array.h"

#include <map>
#include <queue>
#include <set>

namespace dagplan::allocation {
namespace {

/// Keeps the free ranges of an endless address space. No two of them touch.
class FreeList {
public:
  FreeList() { add(0, INT64_MAX); }

  int64_t take(const Item &item, int64_t ceiling) {
    auto fit = bySize.lower_bound({item.size, 0});
    if (fit->second % item.alignment != 0)
      fit = bySize.lower_bound({item.size + item.alignment - 1, 0});
    int64_t begin = fit->second, end = begin + fit->first;
    int64_t offset = alignUp(begin, item.alignment);
    if (end == INT64_MAX && begin > 0)
      offset = std::max(offset, (ceiling - item.size) / item.alignment *
                                    item.alignment);
    remove(endByBegin.find(begin));
    add(begin, offset);
    add(offset + item.size, end);
    return offset;
  }

  void release(int64_t begin, int64_t end) {
    auto next = endByBegin.lower_bound(begin);
    if (next != endByBegin.begin() && std::prev(next)->second == begin) {
      begin = std::prev(next)->first;
      remove(std::prev(next));
    }
    if (next->first == end) {
      end = next->second;
      remove(next);
    }
    add(begin, end);
  }

private:
  void add(int64_t begin, int64_t end) {
    if (begin == end)
      return;
    endByBegin.emplace(begin, end);
    bySize.emplace(end - begin, begin);
  }

  void remove(std::map<int64_t, int64_t>::iterator range) {
    bySize.erase({range->second - range->first, range->first});
    endByBegin.erase(range);
  }

  std::map<int64_t, int64_t> endByBegin;
  std::set<std::pair<int64_t, int64_t>> bySize;
};

} // namespace

Packing packBestFit(const Problem &problem, int64_t ceiling) {
  Packing packing;
  FreeList free;
  using Ending = std::pair<int32_t, size_t>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> live;
  for (const Item &item : problem.items) {
    for (; !live.empty() && live.top().first <= item.start; live.pop()) {
      size_t k = live.top().second;
      free.release(packing.offsets[k],
                   packing.offsets[k] + problem.items[k].size);
    }
    live.emplace(item.end, packing.offsets.size());
    packing.offsets.push_back(free.take(item, ceiling));
    packing.bytes = std::max(packing.bytes, packing.offsets.back() + item.size);
  }
  return packing;
}

} // namespace dagplan::allocation
