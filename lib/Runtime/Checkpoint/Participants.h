// Declares the processes and ranks that take part in a save or a restore.

#pragma once

#include "dagplan/Runtime/Core/HostMemory.h"
#include "dagplan/Runtime/Core/Job.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"

namespace dagplan::checkpoint {

/// One of this process's ranks, with the layout that the job derived for it.
struct LocalRank {
  runtime::Rank *rank;
  format::RankCheckpoint layout;

  int64_t number() const { return rank->plan().rank; }
};

/// The processes of a job. This one tells its ranks' observers which phase of a
/// checkpoint it is in, and whether it is waiting for the others.
class ObservedProcesses final : public runtime::ProcessGroup {
public:
  ObservedProcesses(runtime::Job &job, runtime::Communicator *communicator)
      : ProcessGroup(communicator), ranks(job.ranks()) {}

  /// An empty `phase` says that no checkpoint is holding up the steps.
  void enterPhase(std::string_view phase) const {
    currentPhase = phase;
    setWaiting(false);
  }

  /// Each process passes the bytes that it wants. It may take as many as the
  /// lower ranks on its host and in its control groups leave.
  int64_t memoryLeftFor(int64_t bytes) const {
    return runtime::roomAfterEarlierRanks(runtime::sumDemands(
        communicator, bytes, ControlGroups().memoryLimits()));
  }

private:
  void setWaiting(bool isWaiting) const override {
    for (runtime::Rank *rank : ranks)
      if (rank->observer)
        rank->observer->onCheckpoint(
            currentPhase.empty() && isWaiting ? "agree" : currentPhase,
            isWaiting);
  }

  std::span<runtime::Rank *const> ranks;
  mutable std::string_view currentPhase;
};

} // namespace dagplan::checkpoint
