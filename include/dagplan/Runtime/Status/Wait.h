// Declares the wait for a run to start or finish, behind `dagplan status
// --wait`.

#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

namespace dagplan::status {

/// Supplies snapshots and keeps the time, so that tests can script both.
class SnapshotSource {
public:
  virtual ~SnapshotSource() = default;

  /// Returns nothing until there is a first snapshot.
  virtual std::optional<Snapshot> latest() = 0;
  /// Returns whether the last result of `latest` is final.
  virtual bool isClosed() const = 0;
  /// Lets a little time pass, and returns how many seconds did.
  virtual double pause() = 0;
};

enum class Goal : uint8_t {
  Started, ///< No rank is absent.
  Finished ///< All ranks have stopped, or one has failed.
};

enum class WaitResult : uint8_t { Success, Failure, Incomplete };

struct WaitOutcome {
  WaitResult result;
  /// This is the last snapshot. If none came, all ranks are absent in it.
  Snapshot snapshot;
};

/// Gives up when the source closes, or when no rank's state has changed for
/// `idleSeconds`.
WaitOutcome waitFor(Goal goal, SnapshotSource &source, uint64_t ranks,
                    double idleSeconds = unresponsiveSeconds);

/// Prepares a snapshot for the report of an incomplete wait.
void markAbsentAsTimedOut(Snapshot &snapshot, double seconds);

} // namespace dagplan::status
