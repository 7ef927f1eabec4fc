#pragma once

#include "RankRecord.h"
#include "dagplan/Runtime/Core/Rank.h"

namespace dagplan::status {

/// Keeps a rank's record up to date. Each call costs one small copy at most.
class ProgressRecorder final : public runtime::RankObserver {
public:
  explicit ProgressRecorder(RankRecord &record) : record(record) {}

  /// LocationWords all the rank's actions beforehand.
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
  /// Trying these again is no progress.
  size_t lastAction = SIZE_MAX;
  bool awaitsDevice = false, triedDevice = false;
};

} // namespace dagplan::status
