#include "Ensemble.h"

#include "Runtime/Cuda/CudaEngine.h"
#include "Spin.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <utility>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Other ranks would run in the middle of its steps, and messages hold on to
/// addresses in its arena.
bool isAlone(const std::vector<RankPlan> &plans) {
  return plans.size() == 1 && plans.front().messages.empty();
}

} // namespace

Ensemble::Ensemble(const JobFolders &folders, std::vector<RankPlan> plans,
                   std::unique_ptr<Transport> given, const JobOptions &options,
                   int64_t gpusTaken)
    : stallSeconds(options.stallSeconds),
      isRepeatable(isAlone(plans) && plans.front().states.empty()),
      borrowsArena(isAlone(plans) && options.sharesMemory &&
                   !folders.folderOf(plans.front().rank).header().cuda),
      team(options.threads,
           std::ranges::max_element(plans, {}, &RankPlan::scratchBytes)
               ->scratchBytes,
           borrowsArena ? plans.front().arenaBytes + alignment : 0),
      devices(options.gpus, gpusTaken), transport(std::move(given)) {
  for (RankPlan &plan : plans) {
    const PlanFolder &folder = folders.folderOf(plan.rank);
    const KernelTable &table =
        kernels.try_emplace(folder.path(), folder).first->second;
    EngineParts parts{folder, table, team, *transport, options};
    auto makeEngine = [&](const RankPlan &own) {
      return folder.header().cuda ? gpu::makeCudaEngine(own, parts, devices)
                                  : makeHostEngine(own, parts, borrowsArena);
    };
    rankList.push_back(&executors.emplace_back(std::move(plan), makeEngine));
  }
  unfinished.reserve(executors.size());
}

bool Ensemble::advanceUnfinished() {
  bool moved = false;
  std::erase_if(unfinished, [&](RankExecutor *executor) {
    moved |= executor->advance();
    return !executor->isMidStep();
  });
  return moved;
}

void Ensemble::step() {
  if (isRepeatable)
    unfinished.clear();
  if (abandoned || !unfinished.empty())
    fail("an earlier step failed, so the job cannot go on");
  for (RankExecutor &executor : executors)
    executor.checkInputs();
  transport->beginStep();
  Team::Shift shift(team);
  for (RankExecutor &executor : executors) {
    unfinished.push_back(&executor);
    executor.beginStep();
  }
  advanceUnfinished();
  while (!unfinished.empty())
    waitForMessages();
}

void Ensemble::waitForMessages() {
  constexpr double patienceSeconds = 0.05;
  // Waiting never sleeps: a large message moves only while both ends poll.
  auto poll = [&] {
    transport->progress();
    return advanceUnfinished();
  };
  Clock::time_point start = Clock::now();
  while (!spinUntil(std::min(stallSeconds, patienceSeconds), poll)) {
    if (std::optional<std::string> reason = transport->failureOfPeer()) {
      abandoned = true;
      throw Error(*reason);
    }
    if (secondsSince(start) >= stallSeconds)
      throw TimeoutError("timed out: " + unfinished.front()->describeWait());
  }
}

void Ensemble::setStepsDone(int64_t steps) {
  if (steps < 0)
    fail("the number of steps done cannot be ", steps);
  for (RankExecutor &executor : executors)
    executor.setSteps(steps);
}

void Ensemble::abandon(const std::string &reason) {
  if (!std::exchange(abandoned, true))
    transport->announceFailure(
        concat("rank ", rankList.front()->plan().rank, " failed: ", reason));
}

} // namespace dagplan::runtime
