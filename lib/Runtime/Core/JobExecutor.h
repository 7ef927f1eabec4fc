// Interleaves the steps of the ranks that run in this process.

#pragma once

#include "RankExecutor.h"
#include "Vote.h"

#include <deque>

namespace dagplan::runtime {

/// Runs each rank until it must wait for a message, and then turns to the next.
/// It assumes that the ranks' plans have been checked against each other.
class JobExecutor {
public:
  /// `options.threads` must be positive. Other processes on this host have
  /// taken the first `gpusTaken` GPUs. `vote` is from `agreeOnCheck`.
  JobExecutor(const format::JobFolders &folders,
              std::vector<format::RankPlan> plans,
              std::unique_ptr<Transport> transport, const JobOptions &options,
              int64_t gpusTaken = 0, std::unique_ptr<Vote> vote = nullptr);

  std::span<Rank *const> ranks() const { return rankList; }
  int threads() const { return workers.size(); }
  void step(bool mayReturnEarly = false);
  int64_t stepsDone() const { return executors.front().steps(); }
  void setStepsDone(int64_t steps);
  void abandon(const std::string &reason);
  bool tryCancelMessages();

  Diagnoser diagnoser;

private:
  /// Returns whether any rank made progress.
  bool advanceUnfinished();
  void waitForMessages();
  /// Polls until `isDone()`. Throws if a peer fails or the timeout passes.
  void waitUntil(auto isDone, auto describeWait);
  /// Returns whether any rank of the job has failed the check in this step.
  bool failsCheck();
  void examineFailedStep();

  double stallSeconds, quietSearchSeconds;
  /// Whether the job can go on after a step fails, as it has no state to lose.
  bool isRepeatable;
  bool borrowsArena, abandoned = false, isVoting = false;
  Workers workers;
  std::map<std::filesystem::path, KernelTable> kernels;
  EngineFactory makeCudaEngine;
  std::deque<RankExecutor> executors;
  /// Declared after the ranks, so that it is destroyed before the memory that
  /// its messages point into.
  std::unique_ptr<Transport> transport;
  std::vector<Rank *> rankList;
  std::vector<RankExecutor *> unfinished;
  CheckMode check;
  Communicator *communicator;
  std::unique_ptr<Vote> vote;
};

} // namespace dagplan::runtime
