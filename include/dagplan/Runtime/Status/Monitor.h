// Declares the object through which a process reports the status of its ranks.

#pragma once

#include "dagplan/Runtime/Core/Rank.h"
#include "dagplan/Runtime/Status/Snapshot.h"
#include "dagplan/Runtime/Transport/Communicator.h"

#include <cmath>
#include <filesystem>
#include <functional>

namespace dagplan::status {

struct MonitorOptions {
  /// No files are written if this is empty.
  std::filesystem::path directory;
  int64_t steps = 0;
  double stallSeconds = INFINITY;
  /// The monitor's thread calls this every `showSeconds`, in one process of the
  /// run.
  std::function<void(const Snapshot &)> show;
  double showSeconds = 1;
  /// The monitor's thread calls this with the report of a stall that no rank
  /// has noticed itself, and it must end the process. A command sets it. If it
  /// is unset, the process is taken to outlive the run, as a library's caller
  /// does, and the monitor stops when the run ends without waiting for others.
  std::function<void(const std::string &)> exitOnStall;
  /// A program's monitor never waits for the other processes when it ends, and
  /// does not know the last step.
  bool followsProgram = false;

  bool endsWithProcess() const { return exitOnStall && !followsProgram; }
};

/// Prints the report of a stall, and exits with 3 at once.
[[noreturn]] void exitWithReport(double seconds, const std::string &report);

class RankRecord;

/// Records what this process's ranks are doing, and publishes it from a thread.
/// Only the thread that steps the job may call it. A monitor that has not been
/// started, or has stopped, records nothing.
class Monitor {
public:
  Monitor();
  ~Monitor();

  /// This call is collective. Without a communicator, this process has all
  /// `ranks`.
  void start(MonitorOptions options, runtime::Communicator *communicator,
             int64_t ranks);
  bool isActive() const { return impl != nullptr; }

  /// Follows the steps of these ranks. A monitor that `endsWithProcess` must
  /// outlive them, and they must outlive any other.
  void observe(std::span<runtime::Rank *const> ranks);
  /// Says what the process does outside of steps, such as "reading inputs".
  void announce(std::string_view what, bool awaitsPeers = false);
  void setPhase(Phase phase, int64_t stepsDone);

  /// Returns the record of this process's first rank. The monitor must be
  /// active.
  RankRecord &record() const;

  /// Records success. This call is collective if the monitor `endsWithProcess`.
  void finish();
  void fail(std::string_view reason);
  /// Records that this process has waited too long, and returns the report of
  /// who waits for whom. The monitor must be active.
  std::string timeOut();
  /// Records the exception that is being handled, and throws it again. The
  /// message of a timeout is extended by a report of who waits for whom.
  [[noreturn]] void rethrow();

private:
  void stopIfProcessGoesOn();

  class Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace dagplan::status
