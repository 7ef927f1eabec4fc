#include "Ensemble.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>

using namespace dagplan::format;

namespace dagplan::runtime {

Ensemble::Ensemble(const JobFolders &folders, std::vector<RankPlan> plans,
                   std::unique_ptr<Transport> given, const JobOptions &options)
    : stallSeconds(options.stallSeconds),
      team(options.threads,
           std::ranges::max_element(plans, {}, &RankPlan::scratchBytes)
               ->scratchBytes),
      transport(std::move(given)) {
  for (RankPlan &plan : plans) {
    const PlanFolder &folder = folders.folderOf(plan.rank);
    const KernelTable &table =
        kernels.try_emplace(folder.path(), folder).first->second;
    rankList.push_back(&executors.emplace_back(std::move(plan), folder.path(),
                                               table, team, *transport,
                                               options.profile));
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
  for (const RankExecutor &executor : executors)
    executor.checkInputs();
  for (RankExecutor &executor : executors) {
    executor.beginStep();
    unfinished.push_back(&executor);
  }
  advanceUnfinished();
  // Waiting never sleeps: a large message moves only while both ends poll.
  auto poll = [&] {
    transport->progress();
    return advanceUnfinished();
  };
  while (!unfinished.empty())
    if (!spinUntil(stallSeconds, poll))
      throw TimeoutError("timed out: " + unfinished.front()->describeWait());
}

} // namespace dagplan::runtime
