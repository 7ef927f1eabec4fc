// Loads a job: reads its ranks' plans, checks them with the other processes,
// and picks the transport and the number of threads.

#include "dagplan/Runtime/Core/Job.h"

#include "JobCheck.h"
#include "JobExecutor.h"

#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Runtime/Core/HostMemory.h"
#include "dagplan/Runtime/Core/StartUp.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <array>

namespace dagplan::runtime {
namespace {

/// Checks that all ranks on this host fit in memory, before any of them
/// allocates.
void requireRoom(const format::JobFolders &folders,
                 std::span<const format::RankPlan> plans,
                 const JobOptions &options) {
  int64_t bytes = 0;
  for (const format::RankPlan &plan : plans)
    if (!folders.folderOf(plan.rank).header().gpu)
      bytes = std::min(bytes + minCpuEngineBytes(plan, options.sharesMemory),
                       maxArrayBytes);
  std::array<uint64_t, 1> onHost{uint64_t(bytes)};
  if (options.communicator)
    options.communicator->sumOnHost(onHost);
  if (onHost[0] < minCheckedBytes)
    return;
  requireRoomForAll(
      sumDemands(options.communicator, bytes, ControlGroups().memoryLimits()),
      "the arrays");
  requireMemory(bytes, "the arrays");
}

int64_t countChannels(const format::RankPlan &plan) {
  int64_t count = 0;
  for (const format::Message &message : plan.messages)
    count = std::max(count, message.channel + 1);
  return count;
}

} // namespace

Job::Job(std::span<const std::filesystem::path> paths,
         const JobOptions &options) {
  format::JobFolders folders(paths);
  allRanks = folders.worldSize();
  std::vector<format::RankPlan> plans;
  std::unique_ptr<Transport> transport;
  std::unique_ptr<Vote> vote;
  int cores = 0;
  if (Communicator *communicator = options.communicator) {
    if (communicator->size() != allRanks)
      fail(paths.front().string(),
           ": the plan needs one process for each of its ", allRanks,
           " ranks, and ", communicator->size(), " were started");
    int64_t rank = communicator->rank();
    plans.push_back(folders.folderOf(rank).loadRank(rank));
    checkWithPeers(*communicator, plans.front(), folders.isApart());
    cores = shareOfCores(*communicator);
    transport = communicator->makeTransport(countChannels(plans.front()));
    vote = agreeOnCheck(*communicator, plans.front(), options.check);
  } else {
    plans = folders.loadAllRanks();
    cores = availableCores();
    transport = makeLocalTransport();
  }
  int64_t devices = 0;
  for (const format::RankPlan &plan : plans)
    if (const auto &cuda = folders.folderOf(plan.rank).header().gpu)
      devices += deviceCount(*cuda);
  int64_t gpusTaken = dealGpus(options.communicator, devices);
  requireRoom(folders, plans, options);
  if (options.messageDelaySeconds > 0)
    transport = withDelay(std::move(transport), options.messageDelaySeconds);
  JobOptions resolved = options;
  resolved.threads = options.threads > 0 ? options.threads : cores;
  executor = std::make_unique<JobExecutor>(folders, std::move(plans),
                                           std::move(transport), resolved,
                                           gpusTaken, std::move(vote));
}

Job::~Job() = default;

std::span<Rank *const> Job::ranks() const { return executor->ranks(); }
int Job::threads() const { return executor->threads(); }
void Job::step() { executor->step(); }
void Job::submit() { executor->step(/*mayReturnEarly=*/true); }
void Job::setDiagnoser(Diagnoser diagnoser) {
  executor->diagnoser = std::move(diagnoser);
}
int64_t Job::stepsDone() const { return executor->stepsDone(); }
void Job::setStepsDone(int64_t steps) { executor->setStepsDone(steps); }
bool Job::tryCancelMessages() { return executor->tryCancelMessages(); }
void Job::abandon(const std::string &reason) { executor->abandon(reason); }

} // namespace dagplan::runtime
