// Declares the processes that take part in a save or a restore.

#pragma once

#include "dagplan/Runtime/Checkpoint/JobArrays.h"
#include "dagplan/Runtime/Core/HostMemory.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"

namespace dagplan::checkpoint {

/// The processes of a job. This one tells its job which phase of a
/// checkpoint it is in, and whether it is waiting for the others.
class ObservedProcesses final : public runtime::ProcessGroup {
public:
  ObservedProcesses(JobArrays &job, runtime::Communicator *communicator)
      : ProcessGroup(communicator), job(job) {}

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
    job.onCheckpoint(currentPhase.empty() && isWaiting ? "agree" : currentPhase,
                     isWaiting);
  }

  JobArrays &job;
  mutable std::string_view currentPhase;
};

} // namespace dagplan::checkpoint
