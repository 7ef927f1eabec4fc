// Validates requests, cuts time into sections, and splits independent problems.

#include "Packers.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>
#include <queue>

namespace dagplan::allocation {
namespace {

/// Returns the requests that take space, in order of their start.
std::vector<size_t> sortByStart(std::span<const Request> requests) {
  std::vector<size_t> order;
  constexpr int64_t limit = INT64_MAX / 4;
  int64_t total = 0;
  for (size_t k = 0; k < requests.size(); ++k) {
    const Request &request = requests[k];
    if (request.end < request.start || request.size < 0 ||
        request.alignment < 1)
      fail("buffer ", k, " has lifetime [", request.start, ", ", request.end,
           "), size ", request.size, " and alignment ", request.alignment);
    // The total bounds the worst packing: all stacked, with the most padding.
    total += std::min(request.size, limit) + std::min(request.alignment, limit);
    if (total >= limit)
      fail("the total size of the buffers overflows");
    if (request.size > 0 && request.start < request.end)
      order.push_back(k);
  }
  std::ranges::sort(order, {},
                    [&](size_t k) { return std::pair(requests[k].start, k); });
  return order;
}

} // namespace

std::vector<Problem> splitIntoProblems(std::span<const Request> requests) {
  std::vector<Problem> problems;
  using Ending = std::pair<int64_t, size_t>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> live;
  int64_t load = 0;
  // The first end after a start closes a section.
  auto endUntil = [&](int64_t time) {
    if (live.empty() || live.top().first > time)
      return;
    Problem &problem = problems.back();
    problem.loads.push_back(load);
    for (; !live.empty() && live.top().first <= time; live.pop()) {
      Item &item = problem.items[live.top().second];
      item.end = static_cast<int32_t>(problem.loads.size());
      load -= item.size;
    }
  };
  for (size_t k : sortByStart(requests)) {
    const Request &request = requests[k];
    endUntil(request.start);
    Problem &problem = live.empty() ? problems.emplace_back() : problems.back();
    live.emplace(request.end, problem.items.size());
    problem.items.push_back({static_cast<int32_t>(problem.loads.size()), 0,
                             alignUp(request.size, request.alignment),
                             request.alignment, k});
    load += problem.items.back().size;
  }
  endUntil(INT64_MAX);
  assert(live.empty() && load == 0 && "every lifetime has ended");
  return problems;
}

} // namespace dagplan::allocation
