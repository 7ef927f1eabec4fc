#pragma once

#include "Handles.h"
#include "dagplan/Runtime/Status/Monitor.h"

namespace dagplan::capi {

/// The status folder of a run in the caller's process, which it never ends. It
/// does nothing if `folder` is empty.
class RunStatus {
public:
  /// Collective, unlike all that follows: a rank may leave a run at any point.
  RunStatus(const DagplanJob &job, runtime::Communicator *peers,
            const std::filesystem::path &folder, int64_t steps);
  RunStatus(const RunStatus &) = delete;
  RunStatus &operator=(const RunStatus &) = delete;
  ~RunStatus();

  void setPhase(status::Phase phase);
  /// Each of these ends the reporting, unless it has ended.
  void finish();
  void fail(std::string_view reason);

  /// Records what `action` throws.
  void watch(auto action) {
    try {
      action();
    } catch (...) {
      rethrow();
    }
  }

private:
  [[noreturn]] void rethrow();
  void close();

  runtime::Job &job;
  std::optional<status::Monitor> monitor;
};

} // namespace dagplan::capi
