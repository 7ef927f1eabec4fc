// Tries ever costlier packers, until the result is close to the lower bound.

#include "Packers.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace dagplan::allocation {
namespace {

/// Work is counted in inner-loop steps, so that results do not depend on the
/// clock. A core does some 10^8 or 10^9 a second.
constexpr int64_t firstFitWorkPerItem = 200, firstFitBaseWork = 20'000'000;
/// This packs MiniMalloc's hard problems to within 10% of their best known
/// size. Twenty times the work gains at most three points more.
constexpr int64_t searchWork = 400'000'000;

int64_t peakLoad(std::span<const Problem> problems) {
  int64_t peak = 0;
  for (const Problem &problem : problems)
    peak = std::max(peak, std::ranges::max(problem.loads));
  return peak;
}

void keepSmaller(Packing &best, Packing other) {
  if (other.bytes < best.bytes)
    best = std::move(other);
}

/// Tries large items first, then long-lived ones.
void improveByFirstFit(const Problem &problem, int64_t goal, Packing &best) {
  for (bool bySize : {true, false}) {
    // A packing within 2% of the lower bound is good enough.
    if (best.bytes <= goal + goal / 50)
      return;
    std::vector<double> priorities;
    for (const Item &item : problem.items)
      priorities.push_back(
          static_cast<double>(bySize ? item.size : item.length()));
    std::optional<Packing> packing = packFirstFit(
        problem, orderBy(priorities),
        firstFitBaseWork + firstFitWorkPerItem * std::ssize(priorities));
    if (!packing)
      return;
    keepSmaller(best, std::move(*packing));
  }
}

} // namespace

std::vector<int32_t> orderBy(std::span<const double> priorities) {
  std::vector<int32_t> order(priorities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](int32_t a, int32_t b) {
    return priorities[a] != priorities[b] ? priorities[a] > priorities[b]
                                          : a < b;
  });
  return order;
}

int64_t maxLive(std::span<const Request> requests) {
  return peakLoad(splitIntoProblems(requests));
}

Solution solve(std::span<const Request> requests, int64_t effort) {
  std::vector<Problem> problems = splitIntoProblems(requests);
  int64_t bound = peakLoad(problems);
  int64_t work = std::min(effort, INT64_MAX / searchWork) * searchWork;
  Solution solution{std::vector<int64_t>(requests.size())};
  for (const Problem &problem : problems) {
    int64_t goal = std::max(bound, solution.bytes);
    Packing packing = packBestFit(problem, 0);
    if (packing.bytes > goal)
      keepSmaller(packing, packBestFit(problem, goal));
    improveByFirstFit(problem, goal, packing);
    search(problem, goal, effort, work, packing);
    for (size_t k = 0; k < problem.items.size(); ++k)
      solution.offsets[problem.items[k].request] = packing.offsets[k];
    solution.bytes = std::max(solution.bytes, packing.bytes);
  }
  assert(solution.bytes >= bound && "no packing beats the peak of live bytes");
  return solution;
}

} // namespace dagplan::allocation
