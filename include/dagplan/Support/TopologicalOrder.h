// Orders items by their dependencies, or finds a cycle among them.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace dagplan {

/// Lists, for items numbered from 0, the items that must come before each.
class Dependencies {
public:
  /// Starts the list of the next item.
  void addItem() { ends.push_back(needed.size()); }
  /// Adds to the last item's list. `item` may be one that is added later.
  void addNeed(size_t item) {
    needed.push_back(item);
    ends.back() = needed.size();
  }

  size_t size() const { return ends.size(); }
  std::span<const size_t> needsOf(size_t item) const {
    size_t begin = item == 0 ? 0 : ends[item - 1];
    return std::span(needed).subspan(begin, ends[item] - begin);
  }

private:
  std::vector<size_t> needed;
  std::vector<size_t> ends;
};

struct TopologicalOrder {
  /// Every item comes after all that it needs, and items that are in such an
  /// order already keep it. The list is empty if there is a cycle.
  std::vector<size_t> order;
  /// Each item needs the next, and the last needs the first.
  std::vector<size_t> cycle;
};

/// Takes linear time, and does not recurse.
TopologicalOrder sortTopologically(const Dependencies &dependencies);

} // namespace dagplan
