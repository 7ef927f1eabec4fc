#pragma once

#include "dagplan/Runtime/Core/Rank.h"
#include "dagplan/Runtime/Status/Snapshot.h"
#include "dagplan/Runtime/Transport/Communicator.h"

#include <cmath>
#include <filesystem>

namespace dagplan::status {

struct MonitorOptions {
  /// Empty for no files.
  std::filesystem::path directory;
  int64_t steps = 0;
  double stallSeconds = INFINITY;
  /// These two are called from the monitor's thread. The first gets a snapshot
  /// every `showSeconds`, in one process of the run.
  std::function<void(const Snapshot &)> show;
  double showSeconds = 1;
  /// Gets the report of a stall that no rank has ended itself, and must end the
  /// process. Without it, the process is taken to outlive the run.
  std::function<void(const std::string &)> giveUp;
};

/// One process's part in a run's status. Only the stepping thread calls it. A
/// file that cannot be written costs one warning on stderr.
class Monitor {
public:
  /// With `peers`, all processes call this and `finish` together. Without, this
  /// process has all `ranks`. They are then starting.
  Monitor(MonitorOptions options, runtime::Communicator *peers, int64_t ranks);
  ~Monitor();

  /// Follows these ranks' steps, and must outlive them.
  void observe(std::span<runtime::Rank *const> ranks);
  /// Says what the process does outside of steps, such as "reading inputs".
  void announce(std::string_view what, bool awaitsPeers = false);
  void setPhase(Phase phase, int64_t stepsDone);

  /// One of these four ends the run.
  void finish();
  /// Waits for no other process.
  void finishAlone();
  void fail(std::string_view reason);
  /// Records the exception that is being handled, and throws it on. A timeout
  /// gains the report of who waits for whom.
  [[noreturn]] void rethrow();

private:
  /// Returns the report. With `giveUp`, only one rank of a host gives it: the
  /// others wait here for that one to end the job, and get "" if it does not.
  std::string timeOut();

  class Process;
  std::unique_ptr<Process> process;
};

} // namespace dagplan::status
