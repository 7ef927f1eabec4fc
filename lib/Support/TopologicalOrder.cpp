// A depth-first search with an explicit stack, since graphs can be very deep.

#include "dagplan/Support/TopologicalOrder.h"

#include <algorithm>
#include <cassert>

namespace dagplan {

TopologicalOrder sortTopologically(const Dependencies &dependencies) {
  std::vector<size_t> order;
  std::vector<bool> done(dependencies.size());
  std::vector<bool> entered(dependencies.size());
  std::vector<size_t> nextNeed(dependencies.size());
  std::vector<size_t> path;
  auto enter = [&](size_t item) {
    entered[item] = true;
    path.push_back(item);
  };
  for (size_t root = 0; root < dependencies.size(); ++root) {
    if (!entered[root])
      enter(root);
    while (!path.empty()) {
      size_t item = path.back();
      std::span<const size_t> needs = dependencies.needsOf(item);
      if (nextNeed[item] == needs.size()) {
        done[item] = true;
        order.push_back(item);
        path.pop_back();
        continue;
      }
      size_t need = needs[nextNeed[item]++];
      assert(need < dependencies.size() && "a needed item was never added");
      if (!entered[need])
        enter(need);
      else if (!done[need])
        return {.cycle = {std::ranges::find(path, need), path.end()}};
    }
  }
  return {.order = std::move(order)};
}

} // namespace dagplan
