// Checks that page runs follow from their specs and lie on their owners' pages,
// and that shares cover their groups.

#include "VerifyRank.h"

#include "dagplan/Format/Placement/Errors.h"
#include "dagplan/Verify/CheckPlacement.h"

#include <algorithm>

namespace dagplan::format {
namespace {

void verifyUnplaced(const RankPlan &rank) {
  auto hasShares = [](const Action &action) {
    const auto *group = std::get_if<Group>(&action);
    return group && !group->shares.empty();
  };
  if (!rank.arenaPages.empty() || !rank.constantPages.empty() ||
      std::ranges::any_of(rank.actions, hasShares) ||
      std::ranges::any_of(rank.buffers, [](const Buffer &buffer) {
        return buffer.placement.has_value();
      }))
    fail("only a plan for several devices has placements, pages or shares");
}

void verifyRegions(const GpuTarget &target, const RankPlan &rank) {
  int64_t constantBytes = 0;
  for (const Buffer &buffer : rank.buffers)
    if (buffer.space == Space::Constant)
      constantBytes = std::max(constantBytes, buffer.offset + byteSize(buffer));
  auto verify = [&](const char *name, std::span<const PageRun> runs,
                    int64_t bytes) {
    withErrorContext([&] { return name; },
                     [&] {
                       placement::checkRuns(
                           runs, placement::divideUp(bytes, target.pageBytes),
                           deviceCount(target));
                     });
  };
  verify("arena_pages", rank.arenaPages, rank.arenaBytes);
  verify("constant_pages", rank.constantPages, constantBytes);
}

void verifyPlacedBuffer(const GpuTarget &target, const RankPlan &rank,
                        const Buffer &buffer) {
  if (!buffer.placement)
    fail("it has no placement");
  placement::checkPlacement(
      *buffer.placement,
      placement::storedTensor(buffer.shape, buffer.layout.tile,
                              itemSize(buffer.dtype)),
      target.grid, target.pageBytes, buffer.offset % target.pageBytes);
  if ((buffer.space == Space::Arena || buffer.space == Space::Constant) &&
      !placement::liesOnOwners(
          buffer.placement->runs, buffer.offset / target.pageBytes,
          buffer.space == Space::Arena ? rank.arenaPages : rank.constantPages))
    fail("at offset ", buffer.offset, " it lies on pages of other devices");
}

void verifyPlacedStates(const RankPlan &rank) {
  for (auto [name, input, output] : buffersOfStates(rank))
    if (rank.buffers[input].placement != rank.buffers[output].placement)
      fail("state '", name, "': its two buffers are placed differently");
}

void verifyPlacedGroup(const Plan &plan, const Group &group) {
  placement::checkShares(group.shares, group.tiles, deviceCount(*plan.gpu));
  if (group.remoteBytes < 0)
    fail("it has ", group.remoteBytes, " remote bytes");
  for (const Launch &launch : group.launches) {
    const std::optional<DeviceKernel> &kernel =
        plan.kernels[launch.kernel].device;
    if (plan.target == "cuda" && (!kernel || !kernel->grid.empty()) &&
        group.shares.front().device != 0)
      fail("an external kernel runs on device 0");
  }
}

} // namespace

void verifyPlacement(const Plan &plan, const RankPlan &rank) {
  if (!plan.gpu || deviceCount(*plan.gpu) == 1)
    return verifyUnplaced(rank);
  placement::checkPageBytes(plan.gpu->pageBytes);
  verifyRegions(*plan.gpu, rank);
  for (BufferId id = 0; id < std::ssize(rank.buffers); ++id)
    withErrorContext(
        [&] { return describeBuffer(rank, id); },
        [&] { verifyPlacedBuffer(*plan.gpu, rank, rank.buffers[id]); });
  verifyPlacedStates(rank);
  for (size_t k = 0; k < rank.actions.size(); ++k)
    if (const auto *group = std::get_if<Group>(&rank.actions[k]))
      withErrorContext([&] { return concat("action ", k, " (group)"); },
                       [&] { verifyPlacedGroup(plan, *group); });
}

} // namespace dagplan::format
