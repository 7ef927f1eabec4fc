// Moves work from before a wait to its readers after the wait, where early
// tiles will hide the message without storing that work's results.

#include "Schedule.h"
#include "dagplan/Compiler/Transforms/Fusion/LateTiles.h"

#include <map>
#include <set>

using namespace mlir;

namespace dagplan::fusion {
namespace {

using Node = Schedule::Node;
/// A part and a tiling, which together name a likely group.
using GroupKey = std::pair<int64_t, size_t>;

/// Returns the groups that follow a wait and would have enough early tiles.
std::set<GroupKey> findGroupsWithEarlyTiles(const Schedule &schedule) {
  std::set<int64_t> waitingParts;
  for (const Node &node : schedule.nodes)
    if (isa<dag::RecvOp>(node.op))
      waitingParts.insert(node.part);
  // A map that needs all tiles of another with its tiling is in a later group.
  std::vector<bool> isInLaterGroup(schedule.nodes.size());
  std::map<GroupKey, SmallVector<RowMap>> groups;
  for (const Node &node : schedule.nodes) {
    if (!node.rowAxis || !waitingParts.contains(node.part))
      continue;
    for (auto [input, needsBarrier] : node.inputs)
      if (input->part == node.part && input->tiling == node.tiling &&
          (needsBarrier || isInLaterGroup[input->number]))
        isInLaterGroup[node.number] = true;
    if (!isInLaterGroup[node.number] && dag::sizeOf(node.map()) > 0)
      groups[{node.part, *node.tiling}].emplace_back(node.map(), *node.rowAxis);
  }
  // This is only a forecast. The lowering finds the actual tiles.
  constexpr int64_t usualTileRows = 16;
  std::set<GroupKey> found;
  for (const auto &[key, maps] : groups)
    if (findLateTiles(maps, usualTileRows, [&](Value array) {
          Operation *op = array.getDefiningOp();
          return !op->hasTrait<dag::Given>() &&
                 dag::partMark.valueOf(op) == key.first;
        }))
      found.insert(key);
  return found;
}

} // namespace

void rejoinParts(Schedule &schedule) {
  std::set<GroupKey> targets = findGroupsWithEarlyTiles(schedule);
  if (targets.empty())
    return;
  // These are the first part that reads each node, and whether all reads in
  // that part stay within a tile.
  std::vector<std::pair<int64_t, bool>> firstReads(schedule.nodes.size(),
                                                   {INT64_MAX, true});
  for (Node &node : llvm::reverse(schedule.nodes)) {
    auto [part, staysInTile] = firstReads[node.number];
    if (node.isMap() && part == node.part + 1 && staysInTile &&
        targets.contains({part, *node.tiling}))
      node.part = part;
    for (auto [input, needsBarrier] : node.inputs)
      firstReads[input->number] = std::min(firstReads[input->number],
                                           std::pair(node.part, !needsBarrier));
  }
}

} // namespace dagplan::fusion
