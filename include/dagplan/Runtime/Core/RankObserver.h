// The callbacks through which a status monitor follows a rank's progress.

#pragma once

#include <cstdint>
#include <string_view>

namespace dagplan::runtime {

/// Only the thread that steps the job makes these calls. They must not block,
/// allocate or throw.
class RankObserver {
public:
  virtual ~RankObserver() = default;

  /// The rank is about to run an action of the plan, or to retry one that
  /// waits.
  virtual void onAction(int64_t step, size_t action) = 0;
  virtual void onStepsDone(int64_t steps) = 0;
  /// The last action failed.
  virtual void onFailure(std::string_view reason) = 0;

  /// The rank is about to wait for its GPU. The next callback ends the wait.
  virtual void onDeviceWait() = 0;
  /// The rank has entered a phase of a checkpoint, such as "write". An empty
  /// phase means that the checkpoint no longer holds the rank up. In a phase
  /// that `awaitsPeers`, a stall is the fault of another rank.
  virtual void onCheckpoint(std::string_view phase, bool awaitsPeers) = 0;
};

} // namespace dagplan::runtime
