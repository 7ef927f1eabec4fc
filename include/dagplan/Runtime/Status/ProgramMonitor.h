// Declares the status of a program that has its own time loop, in which it
// calls many plans and its own MPI.

#pragma once

#include "dagplan/Runtime/Status/Monitor.h"

#include <mutex>

namespace dagplan::status {

/// Any thread may call it. It records nothing once it has ended, or in the
/// child of a fork.
class ProgramMonitor : public std::enable_shared_from_this<ProgramMonitor> {
public:
  /// This constructor is collective. A lone process has no communicator.
  ProgramMonitor(MonitorOptions options, runtime::Communicator *communicator);
  ProgramMonitor(const ProgramMonitor &) = delete;
  ProgramMonitor &operator=(const ProgramMonitor &) = delete;
  ~ProgramMonitor();

  /// Returns an observer for `rank`, which keeps the monitor alive. `ranks` has
  /// the program's number for each rank of the job, or is empty if they agree.
  std::unique_ptr<runtime::RankObserver> follow(const runtime::Rank &rank,
                                                std::span<const int64_t> ranks);

  /// `wait` is empty unless the process waits for other ranks, and then says
  /// where.
  void report(std::string_view doing, std::string_view wait, bool isProgress);
  /// This has the arguments of `RankObserver::onCheckpoint`.
  void reportCheckpoint(std::string_view phase, bool awaitsPeers);
  void setStep(int64_t stepsDone);

  void finish();
  void fail(std::string_view reason);
  /// Returns the report of who waits for whom, or "" if the monitor has ended.
  std::string timeOut();

private:
  class CallRecorder;

  /// Runs `action` with the mutex held, unless nothing is to be recorded.
  void ifActive(auto action);

  std::mutex mutex;
  std::unique_ptr<Monitor> monitor = std::make_unique<Monitor>();
  int64_t ownRank, worldSize, step = -1;
  int forksAtStart;
};

} // namespace dagplan::status
