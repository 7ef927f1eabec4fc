#include "FirstFit.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace dagplan::allocation {
namespace {

int64_t peakLoad(std::span<const Problem> problems) {
  int64_t peak = 0;
  for (const Problem &problem : problems)
    peak = std::max(peak, std::ranges::max(problem.loads));
  return peak;
}

/// Higher goes first; ties go by start, which is optimal for equal sizes.
using Priority = double (*)(const Item &);
constexpr std::array<Priority, 4> priorities{
    [](const Item &item) { return static_cast<double>(item.size); },
    [](const Item &item) { return static_cast<double>(item.length()); },
    [](const Item &item) {
      return static_cast<double>(item.size) * (item.end - item.start);
    },
    [](const Item &) { return 0.0; }};

Packing pack(const Problem &problem, int64_t goal) {
  Packing best{{}, INT64_MAX};
  int64_t work = 0;
  for (Priority priority : priorities) {
    std::vector<int32_t> order(problem.items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int32_t k) {
      return std::pair(-priority(problem.items[k]), k);
    });
    Packing packing = packFirstFit(problem, order, work);
    if (packing.bytes < best.bytes)
      best = std::move(packing);
    if (best.bytes <= goal)
      break;
  }
  return best;
}

} // namespace

int64_t maxLive(std::span<const Request> requests) {
  return peakLoad(splitIntoProblems(requests));
}

Solution solve(std::span<const Request> requests, int64_t effort) {
  std::vector<Problem> problems = splitIntoProblems(requests);
  int64_t bound = peakLoad(problems);
  Solution solution{std::vector<int64_t>(requests.size())};
  for (const Problem &problem : problems) {
    Packing packing = pack(problem, std::max(bound, solution.bytes));
    for (size_t k = 0; k < problem.items.size(); ++k)
      solution.offsets[problem.items[k].request] = packing.offsets[k];
    solution.bytes = std::max(solution.bytes, packing.bytes);
  }
  return solution;
}

} // namespace dagplan::allocation
