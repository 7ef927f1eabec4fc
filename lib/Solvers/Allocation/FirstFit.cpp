// The first-fit packer, which finds free offsets with a segment tree over time.

#include "Packers.h"

#include "dagplan/Support/Array.h"

#include <algorithm>
#include <bit>

namespace dagplan::allocation {
namespace {

struct Range {
  int64_t begin, end;
};

/// Sorted ranges of addresses that neither overlap nor touch.
class RangeSet {
public:
  bool empty() const { return ranges.empty(); }

  /// Returns the end of the first range that meets `wanted`, or `wanted.begin`.
  int64_t skip(Range wanted) const {
    auto next = std::ranges::upper_bound(ranges, wanted.begin, {}, &Range::end);
    return next != ranges.end() && next->begin < wanted.end ? next->end
                                                            : wanted.begin;
  }

  /// Returns whether the set grew.
  bool insert(Range range, int64_t &work) {
    auto first = std::ranges::lower_bound(ranges, range.begin, {}, &Range::end);
    constexpr int64_t movesPerStep = 32;
    work += 2 + (ranges.end() - first) / movesPerStep;
    auto last = first;
    while (last != ranges.end() && last->begin <= range.end)
      ++last;
    if (first == last) {
      ranges.insert(first, range);
      return true;
    }
    if (first->begin <= range.begin && range.end <= first->end)
      return false;
    *first = {std::min(first->begin, range.begin),
              std::max(last[-1].end, range.end)};
    ranges.erase(first + 1, last);
    return true;
  }

private:
  std::vector<Range> ranges;
};

/// Records the occupied addresses in a segment tree over the sections.
/// Neighbouring addresses merge, so the cost of a query grows with the gaps
/// that it passes, and not with the items that are live.
class Occupancy {
public:
  explicit Occupancy(size_t sections)
      : leaves(std::bit_ceil(sections)), throughout(leaves),
        sometime(2 * leaves) {}

  int64_t place(const Item &item, int64_t &work) {
    collectNodes(item);
    int64_t offset = findOffset(item, work);
    Range range{offset, offset + item.size};
    for (size_t node : tiling) {
      if (node < leaves)
        throughout[node].insert(range, work);
      while (node > 0 && sometime[node].insert(range, work))
        node /= 2;
    }

    return offset;
  }

private:
  /// Finds the nodes that tile the item's lifetime, and the sets in its way.
  void collectNodes(const Item &item) {
    tiling.clear();
    obstacles.clear();
    auto avoid = [&](const RangeSet &set) {
      if (!set.empty())
        obstacles.push_back(&set);
    };
    size_t first = leaves + item.start, last = leaves + item.end - 1;
    for (size_t low = first, high = last + 1; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1)
        tiling.push_back(low++);
      if (high % 2 == 1)
        tiling.push_back(--high);
    }
    for (size_t node : tiling)
      avoid(sometime[node]);
    for (first /= 2, last /= 2; first > 0; first /= 2, last /= 2) {
      avoid(throughout[first]);
      if (last != first)
        avoid(throughout[last]);
    }
  }

  int64_t findOffset(const Item &item, int64_t &work) const {
    int64_t offset = 0;
    for (size_t k = 0, clear = 0; clear < obstacles.size(); ++work) {

      int64_t next = obstacles[k]->skip({offset, offset + item.size});
      if (next == offset) {
        ++clear;
        k = k + 1 < obstacles.size() ? k + 1 : 0;
      } else {
        clear = 0;
        offset = alignUp(next, item.alignment);
      }
    }
    return offset;
  }

  size_t leaves;
  /// `throughout[n]` has the addresses of the items whose tiling includes node
  /// n. `sometime[n]` also has those of the nodes below n.
  std::vector<RangeSet> throughout, sometime;
  std::vector<size_t> tiling;
  std::vector<const RangeSet *> obstacles;
};

} // namespace

std::optional<Packing> packFirstFit(const Problem &problem,
                                    std::span<const int32_t> order,
                                    int64_t maxWork) {
  int64_t work = 0;
  Packing packing{std::vector<int64_t>(problem.items.size())};
  Occupancy occupancy(problem.loads.size());
  for (int32_t k : order) {
    const Item &item = problem.items[k];
    packing.offsets[k] = occupancy.place(item, work);
    if (work > maxWork)
      return std::nullopt;
    packing.bytes = std::max(packing.bytes, packing.offsets[k] + item.size);
  }
  return packing;
}

} // namespace dagplan::allocation
