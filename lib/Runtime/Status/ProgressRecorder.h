// Declares the observer that writes what a rank is doing into its shared
// record.

#pragma once

#include "RankRecord.h"
#include "dagplan/Runtime/Core/Rank.h"

#include <functional>

namespace dagplan::status {

/// Gives the offset that a Location has for a rank of the plan.
using PeerOffset = std::function<int64_t(int64_t peer)>;

std::vector<PackedLocation> locationsOfActions(const runtime::Rank &rank,
                                               const PeerOffset &offsetOfPeer);
PackedLocation locationOfCheckpoint(std::string_view phase, bool awaitsPeers);

/// It is called before every action, so each call costs one small copy at most.
class ProgressRecorder final : public runtime::RankObserver {
public:
  explicit ProgressRecorder(RankRecord &record) : record(record) {}

  /// Becomes the rank's observer, and formats each action's description now, so
  /// that a step does not allocate.
  void observe(runtime::Rank &rank, int64_t worldSize);
  void announce(Activity activity, std::string_view what);

  void onAction(int64_t step, size_t action) override;
  void onStepsDone(int64_t steps) override;
  void onFailure(std::string_view reason) override { record.fail(reason); }
  void onDeviceWait() override;
  void onCheckpoint(std::string_view phase, bool awaitsPeers) override;

private:
  RankRecord &record;
  std::vector<PackedLocation> actions;
  int64_t stepsDone = -1;
  /// An action that must wait is tried repeatedly, which is not progress. These
  /// members recognise such a retry.
  size_t lastAction = SIZE_MAX;
  bool awaitsDevice = false, triedDevice = false;
};

} // namespace dagplan::status
