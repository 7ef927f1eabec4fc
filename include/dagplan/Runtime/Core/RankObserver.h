#pragma once

#include <cstdint>
#include <string_view>

namespace dagplan::runtime {

/// Is told where a rank is, by the thread that steps the job and by no other.
/// No call blocks, allocates or throws.
class RankObserver {
public:
  virtual ~RankObserver() = default;

  /// Before each try of an action of the plan.
  virtual void onAction(int64_t step, size_t action) = 0;
  virtual void onStepsDone(int64_t steps) = 0;
  /// The last action failed.
  virtual void onFailure(std::string_view reason) = 0;

  /// Before the rank waits for its GPU. The next call ends the wait.
  virtual void onDeviceWait() = 0;
  /// Between steps, with a word such as "write"; "" when the checkpoint is no
  /// longer holding the rank up. In a phase that `awaitsPeers`, a stall is the
  /// fault of another rank.
  virtual void onCheckpoint(std::string_view phase, bool awaitsPeers) = 0;
};

} // namespace dagplan::runtime
