// Checks that a CUDA plan stays within the limits of every GPU, and that it
// sends only bytes that the host has.

#include "VerifyRank.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <array>

namespace dagplan::format {
namespace {

bool isArch(std::string_view name) {
  if (!name.starts_with("sm_"))
    return false;
  name.remove_prefix(3);
  if (name.ends_with('a') || name.ends_with('f'))
    name.remove_suffix(1);
  return (name.size() == 2 || name.size() == 3) &&
         name.find_first_not_of("0123456789") == std::string_view::npos;
}

void verifyTarget(const GpuTarget &target) {
  constexpr int64_t maxAxes = 4, maxDevices = 4096;
  if (!isArch(target.arch))
    fail("the GPU architecture '", target.arch, "' is not such as sm_80");
  if (target.grid.empty() || target.grid.size() > maxAxes ||
      std::ranges::min(target.grid) < 1 ||
      std::ranges::max(target.grid) > maxDevices ||
      deviceCount(target) > maxDevices)
    fail("the device grid is ", describeShape(target.grid), ", expected 1 to ",
         maxAxes, " axes and 1 to ", maxDevices, " devices");
}

bool isWithin(std::span<const int64_t> extents, std::array<int64_t, 3> limits) {
  return std::ranges::equal(extents, limits, [](int64_t extent, int64_t limit) {
    return extent >= 1 && extent <= limit;
  });
}

void verifyDeviceKernel(const DeviceKernel &kernel, int64_t index) {
  constexpr int64_t maxThreads = 1024;
  const std::vector<int64_t> &block = kernel.block;
  if (!isWithin(block, {maxThreads, maxThreads, 64}) ||
      block[0] * block[1] * block[2] > maxThreads)
    fail("kernel ", index, ": no GPU takes the block ", describeShape(block));
  if (!kernel.grid.empty() && !isWithin(kernel.grid, {INT32_MAX, 65535, 65535}))
    fail("kernel ", index, ": no GPU takes the grid ",
         describeShape(kernel.grid));
  if (kernel.sharedBytes < 0 || kernel.sharedBytes > maxSharedBytes)
    fail("kernel ", index, " has ", kernel.sharedBytes,
         " bytes of shared memory, expected 0 to ", maxSharedBytes);
}

void verifyGroup(const Plan &plan, const Group &group, int64_t action) {
  if (group.launches.size() != 1)
    fail("action ", action, " (group): it has ", group.launches.size(),
         " launches, expected 1");
  const Kernel &kernel = plan.kernels[group.launches.front().kernel];
  if (group.tiles > 1 && (!kernel.device || !kernel.device->grid.empty()))
    fail("action ", action, " (group): it has ", group.tiles,
         " tiles, and an external kernel runs once");
}

/// A GPU has a graph for even steps and one for odd steps, so the memory of a
/// state can only go back and forth between two buffers.
void verifyStatesSwap(const RankPlan &rank) {
  for (auto [name, input, output] : buffersOfStates(rank))
    if (output != input && rank.buffers[output].space == Space::Input)
      fail("state '", name,
           "': in a CUDA plan it cannot take over another state's buffer");
}

/// Bytes are on the host after a host kernel, a message or a download put them
/// there, and until the GPU writes the buffer.
void verifySentFromHost(const Plan &plan, const RankPlan &rank) {
  std::vector<bool> onHost(rank.buffers.size());
  for (const Action &action : rank.actions) {
    const auto *group = std::get_if<Group>(&action);
    forEachAccess(rank, action, [&](BufferId id, bool writes, int64_t launch) {
      if (writes)
        onHost[id] =
            group && !plan.kernels[group->launches[launch].kernel].device;
    });
    const auto *start = std::get_if<Start>(&action);
    const auto *wait = std::get_if<Wait>(&action);
    if (!start && !wait)
      continue;
    const Message &message =
        rank.messages[start ? start->message : wait->message];
    for (const MessagePart &part : message.parts) {
      const Transfer &record = transferOf(rank, part);
      if (message.direction == Direction::Send && record.bytes > 0 &&
          record.staging.fill == Fill::Staged && !onHost[part.staged])
        fail("not_staged: ", describeTransfer(record),
             " is marked as staged, but ", describeBuffer(rank, part.staged),
             " lies on a GPU");
      onHost[part.staged] = true;
    }
  }
}

} // namespace

void verifyCudaHeader(const Plan &plan) {
  if (plan.gpu)
    verifyTarget(*plan.gpu);
  if (plan.target == "none")
    return;
  if (plan.gpu.has_value() != (plan.target == "cuda"))
    fail("a plan has the field 'cuda' exactly if that is its target");
  for (int64_t k = 0; k < std::ssize(plan.kernels); ++k) {
    if (!plan.kernels[k].device)
      continue;
    if (!plan.gpu)
      fail("kernel ", k, " is for a GPU, and the plan is not");
    verifyDeviceKernel(*plan.kernels[k].device, k);
  }
}

void verifyCudaRank(const Plan &plan, const RankPlan &rank) {
  // A plan without code has the target "none", so its kernels must tell.
  auto isForGpu = [](const Kernel &kernel) {
    return kernel.device.has_value();
  };
  if (!rank.messages.empty() &&
      (plan.target == "cuda" || std::ranges::any_of(plan.kernels, isForGpu)))
    verifySentFromHost(plan, rank);
  if (plan.target != "cuda")
    return;
  for (BufferId id = 0; id < std::ssize(rank.buffers); ++id)
    if (rank.buffers[id].space == Space::Tile)
      fail(describeBuffer(rank, id), " cannot be in a CUDA plan");
  verifyStatesSwap(rank);
  for (int64_t k = 0; k < std::ssize(rank.actions); ++k)
    if (const auto *group = std::get_if<Group>(&rank.actions[k]))
      verifyGroup(plan, *group, k);
}

} // namespace dagplan::format
