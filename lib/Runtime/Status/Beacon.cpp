#include "Beacon.h"

#include "dagplan/Format/ExternSymbol.h"
#include "dagplan/Support/Fail.h"

#include <utility>

using namespace dagplan::format;

namespace dagplan::status {
namespace {

constexpr std::string_view betweenSteps = "between steps";

Spot spotOf(Activity activity, std::string_view what, int64_t peerOffset = 0) {
  Spot spot{-1, static_cast<int32_t>(peerOffset), activity};
  spot.what.assign(what);
  return spot;
}

/// Generated kernels have no names, so a group goes by its last result.
std::string kernelName(size_t index, const runtime::ActionProfile &group) {
  std::string node;
  for (const runtime::LaunchProfile &launch : group.launches) {
    if (launch.kernel.starts_with(externSymbolPrefix))
      return launch.kernel.substr(externSymbolPrefix.size());
    if (!launch.node.empty())
      node = concat(" (node '", launch.node, "')");
  }
  return concat("group ", index, node);
}

Spot spotOfWait(const RankPlan &plan, const Message &message,
                int64_t worldSize) {
  const Tag &tag = transferOf(plan, message.parts.front()).tag;
  return spotOf(
      message.direction == Direction::Send ? Activity::Send : Activity::Receive,
      std::visit([](const auto &value) { return concat(value); }, tag),
      offsetToPeer(plan.rank, peerOf(plan, message), worldSize));
}

} // namespace

void Beacon::observe(runtime::Rank &rank, int64_t worldSize) {
  const RankPlan &plan = rank.plan();
  std::vector<runtime::ActionProfile> profiles = rank.profile();
  for (const Action &action : plan.actions) {
    size_t index = actions.size();
    if (const auto *wait = std::get_if<Wait>(&action))
      actions.push_back(
          spotOfWait(plan, plan.messages[wait->message], worldSize));
    else if (std::holds_alternative<Group>(action))
      actions.push_back(
          spotOf(Activity::Kernel, kernelName(index, profiles.at(index))));
    else
      actions.push_back(spotOf(Activity::Action,
                               concat(index, " (", actionName(action), ")")));
  }
  rank.observer = this;
}

void Beacon::announce(Activity activity, std::string_view what) {
  lastAction = SIZE_MAX;
  awaitsDevice = false;
  slot.moveTo(spotOf(activity, what), stepsDone);
}

void Beacon::onAction(int64_t step, size_t action) {
  // A wait for the GPU lasts for as long as each try renews it.
  bool renewed = std::exchange(triedDevice, false);
  if (action == lastAction && renewed == awaitsDevice)
    return;
  stepsDone = step;
  lastAction = action;
  awaitsDevice = false;
  slot.moveTo(actions[action], step);
}

void Beacon::onStepsDone(int64_t steps) {
  stepsDone = steps;
  announce(Activity::Outside, betweenSteps);
}

void Beacon::onDeviceWait() {
  triedDevice = true;
  if (!std::exchange(awaitsDevice, true))
    slot.moveTo(spotOf(Activity::Device, ""), stepsDone);
}

void Beacon::onCheckpoint(std::string_view phase, bool awaitsPeers) {
  if (phase.empty())
    return announce(Activity::Outside,
                    stepsDone < 0 ? "starting" : betweenSteps);
  if (!awaitsPeers)
    return announce(Activity::Checkpoint, phase);
  std::array<char, sizeof(Spot)> text{};
  std::snprintf(text.data(), text.size(), "in checkpoint phase %.*s",
                static_cast<int>(phase.size()), phase.data());
  announce(Activity::Peers, text.data());
}

} // namespace dagplan::status
