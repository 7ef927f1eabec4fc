// Decides after which steps a run saves, and after which its processes
// synchronize to learn of failures and of requests to stop.

#pragma once

#include "Participants.h"
#include "dagplan/Format/Checkpoint.h"
#include "dagplan/Support/Clock.h"

namespace dagplan::checkpoint {

class SaveSchedule {
public:
  SaveSchedule(const format::JobLayout &layout, int64_t every, int64_t start,
               int64_t total);

  /// Returns nothing if the contracts allow no further save.
  std::optional<int64_t> nextCapture() const { return next; }
  bool isStopping() const { return stopping; }
  void captured(int64_t step);

  enum class SyncResult : uint8_t { Skipped, Succeeded, PeerFailed };
  /// Shares requests to stop. The processes synchronize at each save and at the
  /// last step. In between, they do so about every 10 ms, so that short steps
  /// are not slowed down.
  SyncResult synchronize(const ObservedProcesses &processes, int64_t step,
                         bool stopRequested);
  /// Joins the other processes' next `synchronize`, at whichever step that is,
  /// and makes it return PeerFailed.
  static void reportFailure(const ObservedProcesses &processes);

private:
  format::JobLayout layout;
  int64_t every, total, previous;
  std::optional<int64_t> next;
  bool stopping = false;
  int64_t lastSyncStep, stepsApart = 1;
  Clock::time_point lastSyncTime;
};

} // namespace dagplan::checkpoint
