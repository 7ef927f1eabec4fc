#pragma once

#include "RankExecutor.h"
#include "Runtime/Cpu/HostEngine.h"
#include "Runtime/Cuda/Devices.h"

#include <deque>

namespace dagplan::runtime {

/// Steps the ranks of this process, each until it has to wait for a message.
/// It trusts that the ranks were checked against each other.
class Ensemble {
public:
  /// `options.threads` is positive. Other processes on this host have been
  /// dealt the first `gpusTaken` GPUs.
  Ensemble(const format::JobFolders &folders,
           std::vector<format::RankPlan> plans,
           std::unique_ptr<Transport> transport, const JobOptions &options,
           int64_t gpusTaken = 0);

  std::span<Rank *const> ranks() const { return rankList; }
  int threads() const { return team.size(); }
  void step();
  int64_t stepsDone() const { return executors.front().steps(); }
  void setStepsDone(int64_t steps);
  void abandon(const std::string &reason);
  bool tryCancelMessages() { return transport->tryCancelMessages(); }

private:
  /// Returns whether any rank moved.
  bool advanceUnfinished();
  void waitForMessages();

  double stallSeconds;
  /// Whether a step that fails part-way loses nothing.
  bool isRepeatable;
  bool borrowsArena, abandoned = false;
  Team team;
  std::map<std::filesystem::path, KernelTable> kernels;
  gpu::Devices devices;
  std::deque<RankExecutor> executors;
  /// Goes before the memory that its messages point into.
  std::unique_ptr<Transport> transport;
  std::vector<Rank *> rankList;
  std::vector<RankExecutor *> unfinished;
};

} // namespace dagplan::runtime
