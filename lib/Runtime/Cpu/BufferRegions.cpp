// A group's threads start on equal and contiguous shares of its tiles, and
// tiles follow each other in memory, so its buffers are divided in the same
// way.

#include "BufferRegions.h"

#include <algorithm>
#include <map>

using namespace dagplan::format;

namespace dagplan::runtime {

BufferRegions::BufferRegions(const RankPlan &plan, const Workers &workers)
    : plan(plan), regions(plan.buffers.size()) {
  // Tiles may cut an inner axis. A plan says so only of its outputs, and other
  // buffers of the same shape are taken to be cut alike.
  std::map<std::vector<int64_t>, int64_t> blocksOfShape;
  auto use = [&](BufferId id, int threads) {
    regions[id].threads = std::max(regions[id].threads, threads);
  };
  for (const Action &action : plan.actions) {
    if (const auto *copy = std::get_if<Copy>(&action))
      for (BufferId id : {copy->from, copy->to})
        use(id, workers.threadsToCopy(byteSize(plan.buffers[id])));
    const auto *group = std::get_if<Group>(&action);
    if (!group)
      continue;
    int threads = workers.threadsFor(estimateSeconds(*group), group->tiles);
    for (const Launch &launch : group->launches) {
      for (BufferId id : launch.reads)
        use(id, threads);
      for (BufferId id : launch.writes) {
        use(id, threads);
        if (launch.footprint && plan.buffers[id].space == Space::Output)
          blocksOfShape[plan.buffers[id].shape] = launch.footprint->blocks;
      }
    }
  }
  for (size_t id = 0; id < regions.size(); ++id) {
    regions[id].bytes = byteSize(plan.buffers[id]);
    if (auto known = blocksOfShape.find(plan.buffers[id].shape);
        known != blocksOfShape.end())
      regions[id].blocks = known->second;
  }
}

Region BufferRegions::at(BufferId id, int64_t offset) const {
  Region region = regions[id];
  region.offset = offset;
  return region;
}

std::vector<Region> BufferRegions::in(Space space, int64_t start) const {
  std::vector<Region> found;
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id)
    if (plan.buffers[id].space == space)
      found.push_back(at(id, start + plan.buffers[id].offset));
  return found;
}

} // namespace dagplan::runtime
