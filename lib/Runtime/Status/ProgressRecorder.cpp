// Describes each action of a plan, and records the rank's moves from one to the
// next.

#include "ProgressRecorder.h"

#include "dagplan/Format/KernelNames.h"
#include "dagplan/Support/Fail.h"

#include <set>
#include <utility>

using namespace dagplan::format;

namespace dagplan::status {
namespace {

constexpr std::string_view betweenSteps = "between steps";

PackedLocation locationOf(Activity activity, std::string_view what,
                          int64_t peerOffset = 0) {
  PackedLocation location{-1, static_cast<int32_t>(peerOffset), activity};
  location.what.assign(what);
  return location;
}

/// Names a group by its last result and by what its kernels compute. The latter
/// comes last, because a long text is cut.
std::string kernelName(size_t index, const runtime::ActionProfile &group) {
  std::string node, work;
  std::set<std::string_view> seen{loadRowsName, storeRowsName, prefetchName};
  for (const runtime::LaunchProfile &launch : group.launches) {
    if (launch.symbol.starts_with(externSymbolPrefix))
      return launch.symbol.substr(externSymbolPrefix.size());
    if (!launch.node.empty())
      node = concat(" (node '", launch.node, "')");
    if (seen.insert(launch.kernel).second)
      work += concat(work.empty() ? ": " : "; ", launch.kernel);
  }
  return concat("group ", index, node, work);
}

PackedLocation locationOfWait(const RankPlan &plan, const Message &message,
                              const PeerOffset &offsetOfPeer) {
  const Tag &tag = transferOf(plan, message.parts.front()).tag;
  return locationOf(
      message.direction == Direction::Send ? Activity::Send : Activity::Receive,
      std::visit([](const auto &value) { return concat(value); }, tag),
      offsetOfPeer(peerOf(plan, message)));
}

} // namespace

std::vector<PackedLocation> locationsOfActions(const runtime::Rank &rank,
                                               const PeerOffset &offsetOfPeer) {
  std::vector<PackedLocation> actions;
  const RankPlan &plan = rank.plan();
  std::vector<runtime::ActionProfile> profiles = rank.profile();
  for (const Action &action : plan.actions) {
    size_t index = actions.size();
    if (const auto *wait = std::get_if<Wait>(&action))
      actions.push_back(
          locationOfWait(plan, plan.messages[wait->message], offsetOfPeer));
    else if (std::holds_alternative<Group>(action))
      actions.push_back(
          locationOf(Activity::Kernel, kernelName(index, profiles.at(index))));
    else if (const auto *early = std::get_if<EarlyTiles>(&action))
      actions.push_back(
          locationOf(Activity::Kernel,
                     kernelName(early->group, profiles.at(early->group))));
    else
      actions.push_back(locationOf(
          Activity::Action, concat(index, " (", actionName(action), ")")));
  }
  return actions;
}

PackedLocation locationOfCheckpoint(std::string_view phase, bool awaitsPeers) {
  if (phase.empty())
    return locationOf(Activity::Outside, betweenSteps);
  if (!awaitsPeers)
    return locationOf(Activity::Checkpoint, phase);
  std::array<char, sizeof(PackedLocation)> text{};
  std::snprintf(text.data(), text.size(), "in checkpoint phase %.*s",
                static_cast<int>(phase.size()), phase.data());
  return locationOf(Activity::Peers, text.data());
}

void ProgressRecorder::observe(runtime::Rank &rank, int64_t worldSize) {
  actions = locationsOfActions(rank, [&](int64_t peer) {
    return offsetToPeer(rank.plan().rank, peer, worldSize);
  });
  rank.observer = this;
}

void ProgressRecorder::announce(Activity activity, std::string_view what) {
  lastAction = SIZE_MAX;
  awaitsDevice = false;
  record.moveTo(locationOf(activity, what), stepsDone);
}

void ProgressRecorder::onAction(int64_t step, size_t action) {
  // A rank is still waiting for its GPU if the last try of the action said so.
  bool renewed = std::exchange(triedDevice, false);
  if (action == lastAction && renewed == awaitsDevice)
    return;
  stepsDone = step;
  lastAction = action;
  awaitsDevice = false;
  record.moveTo(actions[action], step);
}

void ProgressRecorder::onStepsDone(int64_t steps) {
  stepsDone = steps;
  announce(Activity::Outside, betweenSteps);
}

void ProgressRecorder::onDeviceWait() {
  triedDevice = true;
  if (!std::exchange(awaitsDevice, true))
    record.moveTo(locationOf(Activity::Device, ""), stepsDone);
}

void ProgressRecorder::onCheckpoint(std::string_view phase, bool awaitsPeers) {
  if (phase.empty() && stepsDone < 0)
    return announce(Activity::Outside, "starting");
  PackedLocation location = locationOfCheckpoint(phase, awaitsPeers);
  announce(location.activity, location.what.view());
}

} // namespace dagplan::status
