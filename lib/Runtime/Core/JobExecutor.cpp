// The step loop of a process, and its handling of stalls and of failures on
// other ranks.

#include "JobExecutor.h"

#include "JobCheck.h"
#include "Spin.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>
#include <utility>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// A job that has searched this long for the origins of bad values says so.
constexpr double maxQuietSearchSeconds = 10;

/// Whether the process has one rank and no messages. Only then can a shared
/// arena be used: other ranks would run in the middle of a step, and a message
/// keeps its addresses from step to step.
bool isSingleRankWithoutMessages(const std::vector<RankPlan> &plans) {
  return plans.size() == 1 && plans.front().messages.empty();
}

} // namespace

JobExecutor::JobExecutor(const JobFolders &folders, std::vector<RankPlan> plans,
                         std::unique_ptr<Transport> given,
                         const JobOptions &options, int64_t gpusTaken,
                         std::unique_ptr<Vote> vote)
    : stallSeconds(options.stallSeconds),
      quietSearchSeconds(std::min(stallSeconds, maxQuietSearchSeconds)),
      isRepeatable(isSingleRankWithoutMessages(plans) &&
                   plans.front().states.empty()),
      borrowsArena(isSingleRankWithoutMessages(plans) && options.sharesMemory &&
                   !folders.folderOf(plans.front().rank).header().gpu),
      workers(options.threads,
              std::ranges::max_element(plans, {}, &RankPlan::scratchBytes)
                  ->scratchBytes),
      makeCudaEngine(makeCudaEngineFactory(options.gpus, gpusTaken)),
      transport(std::move(given)), check(options.check),
      communicator(options.communicator), vote(std::move(vote)) {
  assert(options.threads > 0);
  for (RankPlan &plan : plans) {
    const PlanFolder &folder = folders.folderOf(plan.rank);
    const KernelTable &table =
        kernels.try_emplace(folder.path(), folder).first->second;
    rankList.push_back(&executors.emplace_back(
        std::move(plan), folder.header().gpu ? makeCudaEngine : makeCpuEngine,
        EngineContext{folder, table, workers, *transport, options,
                      borrowsArena}));
  }
  unfinished.reserve(executors.size());
}

bool JobExecutor::advanceUnfinished() {
  bool moved = false;
  std::erase_if(unfinished, [&](RankExecutor *executor) {
    moved |= executor->advance();
    return !executor->isMidStep();
  });
  return moved;
}

void JobExecutor::step(bool mayReturnEarly) {
  if (isRepeatable)
    unfinished.clear();
  if (abandoned || isVoting || !unfinished.empty())
    fail("an earlier step failed, so the job cannot go on");
  for (RankExecutor &executor : executors)
    executor.checkInputs();
  transport->beginStep();
  Workers::Lease lease(workers);
  for (RankExecutor &executor : executors) {
    unfinished.push_back(&executor);
    executor.beginStep(mayReturnEarly);
  }
  advanceUnfinished();
  while (!unfinished.empty())
    waitForMessages();
  if (check != CheckMode::None && failsCheck())
    examineFailedStep();
}

void JobExecutor::waitUntil(auto isDone, auto describeWait) {
  constexpr double patienceSeconds = 0.05;
  // The wait never sleeps, because a large message moves only while both ends
  // poll.
  Clock::time_point start = Clock::now();
  while (!spinUntil(std::min(stallSeconds, patienceSeconds), isDone)) {
    std::optional<std::string> reason = transport->failureOfPeer();
    if (!reason && vote)
      reason = vote->transport().failureOfPeer();
    if (reason) {
      abandoned = true;
      throw Error(*reason);
    }
    if (secondsSince(start) >= stallSeconds)
      throw TimeoutError("timed out: " + describeWait());
  }
}

void JobExecutor::waitForMessages() {
  waitUntil(
      [&] {
        transport->progress();
        return advanceUnfinished();
      },
      [&] { return unfinished.front()->describeWait(); });
}

bool JobExecutor::failsCheck() {
  int64_t step = stepsDone() - 1;
  bool hasFailed = false;
  for (RankExecutor &executor : executors)
    hasFailed |= executor.check().fails(step);
  if (!vote)
    return hasFailed;
  std::optional<bool> result;
  // A vote that breaks off leaves its messages in flight.
  isVoting = true;
  vote->start(hasFailed);
  waitUntil([&] { return (result = vote->poll()).has_value(); },
            [&] {
              return concat("in step ", step, ", rank ", communicator->rank(),
                            " waits for rank ", vote->awaitedRank(),
                            " to check its results");
            });
  isVoting = false;
  return result == true;
}

void JobExecutor::examineFailedStep() {
  FailedStep failed{stepsDone() - 1, check, {}, vote ? communicator : nullptr};
  std::deque<Array> storage;
  ProcessGroup(failed.communicator).runOnAll([&] {
    for (RankExecutor &executor : executors)
      failed.ranks.push_back(executor.check().describe(failed.number, storage));
  });
  reportFailedStep(failed, diagnoser, quietSearchSeconds);
  for (RankExecutor &executor : executors)
    executor.check().allowInfinities();
}

bool JobExecutor::tryCancelMessages() {
  bool isVoteIdle = !vote || vote->transport().tryCancelMessages();
  return transport->tryCancelMessages() && isVoteIdle;
}

void JobExecutor::setStepsDone(int64_t steps) {
  if (steps < 0)
    fail("the number of steps done cannot be ", steps);
  for (RankExecutor &executor : executors)
    executor.setSteps(steps);
}

void JobExecutor::abandon(const std::string &reason) {
  if (!std::exchange(abandoned, true))
    transport->announceFailure(
        concat("rank ", rankList.front()->plan().rank, " failed: ", reason));
}

} // namespace dagplan::runtime
