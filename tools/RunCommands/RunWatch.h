#pragma once

#include "ProgressBar.h"
#include "Run.h"
#include "dagplan/Runtime/Status/Monitor.h"

namespace dagplan {

/// The status, progress and stall timeout of `dagplan run`. It does nothing in
/// a run that has none of them.
class RunWatch {
public:
  RunWatch(const RunOptions &options, runtime::Communicator *peers);

  /// All processes call these three together: before loading, after it, and
  /// when the outputs are in place.
  void start();
  void observe(const runtime::Job &job);
  void finish();

  void announce(std::string_view what, bool awaitsPeers = false);
  void setPhase(status::Phase phase, const runtime::Job &job);

  /// Records the exception that is being handled, and throws it on. A timeout
  /// gains the report of who waits for whom.
  [[noreturn]] void rethrow();

private:
  void startMonitor(int64_t ranks);

  const RunOptions &options;
  runtime::Communicator *peers;
  ProgressBar progress;
  std::optional<status::Monitor> monitor;
};

} // namespace dagplan
