// Spreads an array for many ranks along a tree. A relay passes the array on
// once it has waited for it. That adds no cycle if no rank waits for the array
// earlier than its relay does, by a logical clock that rises along every rank's
// waits and from every send to its wait.

#include "Links.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <set>

using namespace dagplan::format;

namespace dagplan::transfers {
namespace {

/// Returns, for each link, the logical time at which its receiver has it.
std::vector<int64_t> arrivalTimes(const JobTraffic &traffic,
                                  std::span<const Link> links) {
  std::map<std::optional<EndpointId>, size_t> linkAt;
  for (size_t k = 0; k < links.size(); ++k)
    linkAt[links[k].from] = linkAt[links[k].to] = k;
  size_t ranks = traffic.ranks.size();
  std::vector<int64_t> sent(links.size(), -1), arrived(links.size()),
      now(ranks);
  std::vector<size_t> next(ranks), runnable(ranks);
  std::iota(runnable.begin(), runnable.end(), 0);
  while (!runnable.empty()) {
    size_t rank = runnable.back();
    runnable.pop_back();
    for (; next[rank] < traffic.ranks[rank].endpoints.size(); ++next[rank]) {
      EndpointId place{rank, next[rank]};
      size_t link = linkAt.at(place);
      if (links[link].from == place) {
        sent[link] = now[rank];
        runnable.push_back(links[link].record.dst);
      } else if (sent[link] >= 0) {
        arrived[link] = now[rank] = std::max(now[rank], sent[link]) + 1;
      } else {
        break;
      }
    }
  }
  return arrived;
}

/// Returns the sets of links that carry one array, from one point and in one
/// layout, each to a different other rank.
std::vector<std::vector<size_t>> findBroadcasts(const JobTraffic &traffic,
                                                std::span<const Link> links) {
  std::map<std::tuple<EndpointId, BufferId, Layout>, size_t> numbers;
  std::set<std::pair<size_t, int64_t>> served;
  std::vector<std::vector<size_t>> broadcasts;
  for (size_t k = 0; k < links.size(); ++k) {
    const Link &link = links[k];
    if (!link.from || link.record.src == link.record.dst)
      continue;
    auto [number, isNew] = numbers.try_emplace(
        {traffic.pointOf(*link.from), traffic.endpointAt(*link.from).array,
         link.record.staging.layout},
        broadcasts.size());
    if (isNew)
      broadcasts.emplace_back();
    if (served.emplace(number->second, link.record.dst).second)
      broadcasts[number->second].push_back(k);
  }
  return broadcasts;
}

} // namespace

void planRelays(const JobTraffic &traffic, int64_t fanout,
                std::span<Link> links) {
  std::vector<int64_t> times = arrivalTimes(traffic, links);
  for (std::vector<size_t> &tree : findBroadcasts(traffic, links)) {
    std::ranges::sort(tree, {},
                      [&](size_t k) { return std::pair(times[k], k); });
    for (int64_t k = fanout; k < std::ssize(tree); ++k) {
      size_t parent = tree[k / fanout - 1];
      assert(times[parent] <= times[tree[k]] && "a relay has the array first");
      Link &hop = links[tree[k]];
      // The relay may have a transfer of its own with the same tag.
      hop.record.tag = concat(describeTag(hop.record.tag),
                              " relayed from rank ", hop.record.src);
      hop.record.src = links[parent].record.dst;
      hop.from = links[parent].to;
      hop.relayOf = parent;
    }
  }
}

} // namespace dagplan::transfers
