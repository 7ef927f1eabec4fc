// Runs the steps of transfer planning in order.

#include "Links.h"

using namespace dagplan::format;

namespace dagplan::transfers {

JobTraffic::JobTraffic(std::span<const RankTraffic> ranks) : ranks(ranks) {
  for (const RankTraffic &rank : ranks) {
    std::vector<size_t> &own = points.emplace_back();
    bool afterSend = false;
    for (const Endpoint &endpoint : rank.endpoints) {
      own.push_back(afterSend && !endpoint.followsWork ? own.back()
                                                       : own.size());
      afterSend = endpoint.direction == Direction::Send;
    }
  }
}

std::vector<RankSchedule> planTransfers(std::span<const RankTraffic> ranks,
                                        const Options &options) {
  JobTraffic traffic(ranks);
  bool apart = options.apartWorldSize > 0;
  std::vector<Link> links = matchEndpoints(traffic, options);
  if (options.relayFanout > 0 && !apart)
    planRelays(traffic, options.relayFanout, links);
  std::vector<Bundle> bundles =
      bundleLinks(traffic, apart ? 0 : options.coalesceBytes, links);
  std::vector<RankSchedule> schedules(ranks.size());
  planStaging(traffic, options.onGpus, links, bundles, schedules);
  schedule(traffic, links, bundles, schedules);
  return schedules;
}

Layout layoutOfBlock(const Buffer &array, std::span<const int64_t> start,
                     std::span<const int64_t> shape) {
  const std::vector<int64_t> &tile = array.layout.tile;
  if (array.layout.isDense())
    return Layout::dense();
  for (size_t axis = 0; axis < tile.size(); ++axis) {
    int64_t end = start[axis] + shape[axis];
    if (start[axis] % tile[axis] != 0 ||
        (end % tile[axis] != 0 && end != array.shape[axis]))
      return Layout::dense();
  }
  return tiledLayout(array.dtype, shape, tile);
}

} // namespace dagplan::transfers
