#include "Pages.h"

#include "dagplan/Dialect/Plan/Placement.h"
#include "dagplan/Solvers/Placement/Region.h"

using namespace mlir;

namespace dagplan::emit {
namespace {

void addShares(plan::RankOp op, format::RankPlan &rank) {
  auto from = op.getOps<plan::GroupOp>().begin();
  for (format::Action &action : rank.actions) {
    auto *group = std::get_if<format::Group>(&action);
    auto attr =
        group ? (*from++)->getAttrOfType<plan::SharesAttr>(plan::sharesAttrName)
              : nullptr;
    if (!attr)
      continue;
    for (plan::ShareAttr share : attr.getShares())
      group->shares.push_back({share.getFirst(), share.getEnd(),
                               share.getDevice(), share.getFirstRow(),
                               share.getEndRow()});
    group->remoteBytes = attr.getRemoteBytes();
  }
}

/// Equal data is stored once for each placement that it has.
void packConstants(plan::RankOp op, int64_t pageBytes,
                   const DenseMap<Value, format::BufferId> &ids,
                   format::RankPlan &rank,
                   std::vector<std::pair<int64_t, StringRef>> &constants) {
  auto keyOf = [](plan::ConstantOp constant) {
    return std::pair(constant.getData(),
                     constant->getDiscardableAttr(plan::placementAttrName));
  };
  llvm::MapVector<std::pair<dag::DataAttr, Attribute>, size_t> distinct;
  std::vector<allocation::Request> requests;
  std::vector<format::Placement> placements;
  for (auto constant : op.getOps<plan::ConstantOp>())
    if (distinct.try_emplace(keyOf(constant), requests.size()).second) {
      requests.push_back({0, 1, plan::bytesOf(constant), format::alignment});
      placements.push_back(*rank.buffers[ids.at(constant)].placement);
    }
  placement::Region region =
      placement::packByOwner(requests, placements, pageBytes);
  const std::vector<int64_t> &offsets = region.layout.offsets;
  for (auto constant : op.getOps<plan::ConstantOp>())
    rank.buffers[ids.at(constant)].offset =
        offsets[distinct.lookup(keyOf(constant))];
  rank.constantPages = region.pages;
  constants.clear();
  for (auto [key, position] : distinct)
    constants.emplace_back(offsets[position], key.first.getBytes());
  std::ranges::sort(constants, {}, [](const auto &entry) {
    return std::pair(entry.first, entry.second.size());
  });
}

} // namespace

void addPlacement(plan::RankOp op, plan::DevicesAttr devices,
                  const DenseMap<Value, format::BufferId> &ids,
                  format::RankPlan &rank,
                  std::vector<std::pair<int64_t, StringRef>> &constants) {
  for (Operation &buffer : *op.getBody())
    if (buffer.getNumResults() == 1 && !isa<plan::MessageOp>(buffer))
      rank.buffers[ids.at(buffer.getResult(0))].placement =
          plan::placementOf(buffer.getResult(0), devices);
  // A state's own copy of a shared output is placed as that output is.
  for (const format::Action &action : rank.actions)
    if (const auto *copy = std::get_if<format::Copy>(&action);
        copy && !rank.buffers[copy->to].placement)
      rank.buffers[copy->to].placement = rank.buffers[copy->from].placement;
  rank.arenaPages = plan::arenaPagesOf(op);
  packConstants(op, devices.getPageBytes(), ids, rank, constants);
  for (format::Buffer &buffer : rank.buffers)
    if (buffer.placement)
      buffer.placement =
          placement::placedAt(*buffer.placement, buffer.offset,
                              format::byteSize(buffer), devices.getPageBytes());
  addShares(op, rank);
}

} // namespace dagplan::emit
