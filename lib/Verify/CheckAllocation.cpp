// Replays the starts and ends of lifetimes, and looks for buffers that overlap.

#include "dagplan/Verify/CheckAllocation.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace dagplan::allocation {

std::optional<std::string> check(std::span<const Request> requests,
                                 const Solution &solution) {
  const std::vector<int64_t> &offsets = solution.offsets;
  if (offsets.size() != requests.size())
    return concat(offsets.size(), " offsets for ", requests.size(), " buffers");

  // At equal times, ends sort before starts.
  std::vector<std::tuple<int64_t, bool, size_t>> events;
  for (size_t k = 0; k < requests.size(); ++k) {
    const Request &request = requests[k];
    if (request.size <= 0 || request.start >= request.end)
      continue;
    if (request.alignment < 1 || offsets[k] % request.alignment != 0)
      return concat("buffer ", k, " at ", offsets[k], " is not aligned to ",
                    request.alignment);
    if (offsets[k] < 0 || offsets[k] > solution.bytes ||
        request.size > solution.bytes - offsets[k])
      return concat("buffer ", k, " of ", request.size, " bytes at ",
                    offsets[k], " lies outside the ", solution.bytes, " bytes");
    events.emplace_back(request.start, true, k);
    events.emplace_back(request.end, false, k);
  }
  std::ranges::sort(events);

  std::map<int64_t, size_t> liveByEnd;
  for (auto [time, starts, k] : events) {
    int64_t end = offsets[k] + requests[k].size;
    if (!starts) {
      liveByEnd.erase(end);
      continue;
    }
    auto next = liveByEnd.upper_bound(offsets[k]);
    if (next != liveByEnd.end() && offsets[next->second] < end)
      return concat("buffers ", next->second, " and ", k, " overlap at time ",
                    time);
    liveByEnd.emplace(end, k);
  }
  return std::nullopt;
}

} // namespace dagplan::allocation
