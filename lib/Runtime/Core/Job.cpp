#include "dagplan/Runtime/Core/Job.h"

#include "Ensemble.h"
#include "RankMemory.h"
#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Runtime/Core/HostMemory.h"
#include "dagplan/Runtime/Core/StartUp.h"
#include "dagplan/Support/Fail.h"

#include <array>

namespace dagplan::runtime {
namespace {

/// Judges all ranks together, before the first of them takes its part.
void requireRoom(const format::JobFolders &folders,
                 std::span<const format::RankPlan> plans,
                 const JobOptions &options) {
  int64_t bytes = 0;
  for (const format::RankPlan &plan : plans)
    if (!folders.folderOf(plan.rank).header().cuda)
      bytes = std::min(bytes + leastBytes(plan, options.sharesMemory),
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
  int cores = 0;
  int64_t gpusTaken = 0;
  if (Communicator *communicator = options.communicator) {
    if (communicator->size() != allRanks)
      fail(paths.front().string(),
           ": the plan needs one process for each of its ", allRanks,
           " ranks, and ", communicator->size(), " were started");
    int64_t rank = communicator->rank();
    plans.push_back(folders.folderOf(rank).loadRank(rank));
    checkWithPeers(*communicator, plans.front(), folders.isApart());
    cores = shareOfCores(*communicator);
    const auto &cuda = folders.folderOf(rank).header().cuda;
    gpusTaken =
        sumOfEarlierOnHost(*communicator, cuda ? deviceCount(*cuda) : 0);
    transport = communicator->makeTransport(countChannels(plans.front()));
  } else {
    plans = folders.loadAllRanks();
    cores = availableCores();
    transport = makeLocalTransport();
  }
  requireRoom(folders, plans, options);
  if (options.messageDelaySeconds > 0)
    transport = withDelay(std::move(transport), options.messageDelaySeconds);
  JobOptions settled = options;
  settled.threads = options.threads > 0 ? options.threads : cores;
  ensemble = std::make_unique<Ensemble>(
      folders, std::move(plans), std::move(transport), settled, gpusTaken);
}

Job::~Job() = default;

std::span<Rank *const> Job::ranks() const { return ensemble->ranks(); }
int Job::threads() const { return ensemble->threads(); }
void Job::step() { ensemble->step(); }
int64_t Job::stepsDone() const { return ensemble->stepsDone(); }
void Job::setStepsDone(int64_t steps) { ensemble->setStepsDone(steps); }
bool Job::tryCancelMessages() { return ensemble->tryCancelMessages(); }
void Job::abandon(const std::string &reason) { ensemble->abandon(reason); }

} // namespace dagplan::runtime
