#pragma once

#include "Participants.h"
#include "dagplan/Format/Checkpoint.h"

#include <chrono>

namespace dagplan::checkpoint {

/// When a run captures, and when its processes compare notes.
class Schedule {
public:
  Schedule(const format::JobLayout &layout, int64_t every, int64_t start,
           int64_t total);

  /// Nothing if no step is legal any more.
  std::optional<int64_t> nextCapture() const { return next; }
  bool isStopping() const { return stopping; }
  void captured(int64_t step);

  enum class Meeting : uint8_t { None, AllWell, PeerFailed };
  /// Passes on a wish to stop. The processes meet at each capture and at the
  /// end, and else so rarely that short steps lose nothing by it.
  Meeting meet(const ObservedProcesses &processes, int64_t step,
               bool stopRequested);
  /// Attends the others' next meeting, at whichever step that is.
  static void reportFailure(const ObservedProcesses &processes);

private:
  format::JobLayout layout;
  int64_t every, total, previous;
  std::optional<int64_t> next;
  bool stopping = false;
  int64_t lastMeeting, stepsApart = 1;
  std::chrono::steady_clock::time_point lastMeetingTime;
};

} // namespace dagplan::checkpoint
