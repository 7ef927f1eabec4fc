// Squeaky-wheel search: packs greedily, raises the priority of the items that
// came too late, and packs again.

#include "Packers.h"

#include "dagplan/Support/Array.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace dagplan::allocation {
namespace {

/// Always places next the item that can lie lowest, with ties going by `order`.
/// Afterwards `order` lists the items as they were placed.
Packing packLowestFirst(const Problem &problem, std::vector<int32_t> &order) {
  struct Waiting {
    int32_t start, end, item;
    /// The floor is the top of the placed items that share some of its time.
    int64_t floor;
  };
  std::vector<Waiting> waiting;
  for (int32_t k : order)
    waiting.push_back({problem.items[k].start, problem.items[k].end, k, 0});
  Packing packing{std::vector<int64_t>(order.size())};
  size_t lowest = 0;
  for (int32_t &placed : order) {
    Waiting chosen = waiting[lowest];
    waiting.erase(waiting.begin() + static_cast<ptrdiff_t>(lowest));
    placed = chosen.item;
    const Item &item = problem.items[placed];
    packing.offsets[placed] = alignUp(chosen.floor, item.alignment);
    int64_t top = packing.offsets[placed] + item.size;
    packing.bytes = std::max(packing.bytes, top);

    int64_t lowestFloor = INT64_MAX;
    for (size_t k = 0; k < waiting.size(); ++k) {
      Waiting &other = waiting[k];
      bool meets = other.start < chosen.end && chosen.start < other.end;
      other.floor = std::max(other.floor, meets ? top : 0);
      if (other.floor < lowestFloor) {
        lowestFloor = other.floor;
        lowest = k;
      }
    }
  }
  return packing;
}

/// Finds the first moment at which some section's unplaced items could no
/// longer fit under `target`, and returns those items.
std::vector<int32_t> findLatecomers(const Problem &problem,
                                    const Packing &packing,
                                    std::span<const int32_t> placed,
                                    int64_t target) {
  std::vector<int64_t> unplaced = problem.loads;
  std::vector<int32_t> latecomers;
  int32_t lost = -1;
  for (int32_t k : placed) {
    const Item &item = problem.items[k];
    for (int32_t section = item.start; lost < 0 && section < item.end;
         ++section) {
      if (packing.offsets[k] + unplaced[section] > target)
        lost = section;
      unplaced[section] -= item.size;
    }
    if (item.start <= lost && lost < item.end)
      latecomers.push_back(k);
  }
  return latecomers;
}

/// Priorities are logarithms, so that adding a boost multiplies the weight.
std::vector<double> startingPriorities(const Problem &problem, bool byArea) {
  std::vector<double> priorities;
  for (const Item &item : problem.items)
    priorities.push_back(std::log(item.length()) +
                         (byArea ? std::log(item.size) : 0));
  return priorities;
}

/// Returns how many packings are worth trying when the best so far is this far
/// above the goal. It is about 30 at a gap of 2%, 500 at 5% and 3,000 at 9%.
double triesWorthMaking(int64_t bytes, int64_t goal) {
  double percent =
      100 * static_cast<double>(bytes - goal) / static_cast<double>(goal);
  return 4 * percent * percent * percent;
}

} // namespace

void search(const Problem &problem, int64_t goal, int64_t effort, int64_t &work,
            Packing &best) {
  constexpr int64_t triesPerRestart = 1000;
  constexpr double maxBoost = 0.5;
  int64_t items = std::ssize(problem.items);
  int64_t workPerTry = items * (items / 2 + 100);
  std::minstd_rand random;
  std::vector<double> priorities;
  for (int64_t tries = 0;
       work >= workPerTry &&
       static_cast<double>(tries + 1) <=
           static_cast<double>(effort) * triesWorthMaking(best.bytes, goal);
       ++tries, work -= workPerTry) {
    if (tries % triesPerRestart == 0)
      priorities =
          startingPriorities(problem, tries / triesPerRestart % 2 == 0);
    std::vector<int32_t> order = orderBy(priorities);
    Packing packing = packLowestFirst(problem, order);
    if (packing.bytes < best.bytes)
      best = packing;
    int64_t target = best.bytes - 1 - (best.bytes - goal) / 10;
    for (int32_t k : findLatecomers(problem, packing, order, target))
      priorities[k] +=
          maxBoost * static_cast<double>(random()) / std::minstd_rand::max();
  }
}

} // namespace dagplan::allocation
