// The questions about a plan that both engines ask, and the defaults of an
// engine without GPUs.

#include "Engine.h"

#include "dagplan/Support/Fail.h"

#include <cassert>

using namespace dagplan::format;

namespace dagplan::runtime {

[[noreturn]] static void refuseGpuArrays() {
  fail("the plan is for the CPU, so its arrays must be in the host's memory");
}

std::shared_ptr<gpu::GpuBuffer> Engine::place(BufferId, const ArrayView &) {
  refuseGpuArrays();
}
void Engine::lend(BufferId, int64_t, const std::shared_ptr<gpu::GpuBuffer> &) {
  refuseGpuArrays();
}
std::shared_ptr<gpu::GpuBuffer> Engine::share(BufferId, int64_t) {
  refuseGpuArrays();
}

std::vector<std::pair<BufferId, BufferId>> statePairs(const RankPlan &plan) {
  std::map<std::string_view, BufferId> inputs, outputs;
  for (const Input &input : plan.inputs)
    inputs[input.name] = input.buffer;
  for (const Output &output : plan.outputs)
    outputs[output.name] = output.buffer;
  std::vector<std::pair<BufferId, BufferId>> pairs;
  for (const State &state : plan.states)
    pairs.emplace_back(inputs[state.input],
                       state.copy.value_or(outputs[state.output]));
  return pairs;
}

std::vector<ActionProfile> profileActions(const RankPlan &plan,
                                          const KernelTable &kernels,
                                          std::span<const double> seconds,
                                          int64_t steps) {
  assert(seconds.size() == plan.actions.size() && steps > 0);
  std::vector<ActionProfile> profiles(seconds.size());
  for (size_t k = 0; k < profiles.size(); ++k) {
    ActionProfile &profile = profiles[k];
    profile.kind = actionName(plan.actions[k]);
    profile.seconds = seconds[k] / static_cast<double>(steps);
    const auto *group = std::get_if<Group>(&plan.actions[k]);
    if (!group)
      continue;
    profile.tiles = group->tiles;
    profile.flops = group->flops;
    profile.trafficBytes = group->trafficBytes;
    for (const Launch &launch : group->launches)
      profile.launches.push_back(
          {kernels.name(launch.kernel), kernels.symbol(launch.kernel),
           launch.writes.empty() ? "" : plan.buffers[launch.writes[0]].node,
           profile.seconds});
  }
  return profiles;
}

} // namespace dagplan::runtime
