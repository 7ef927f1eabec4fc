#pragma once

#include "dagplan/Runtime/Status/Snapshot.h"

namespace dagplan::status {

/// Hands out whole snapshots, and keeps the time.
class SnapshotSource {
public:
  virtual ~SnapshotSource() = default;

  /// Nothing until the first comes.
  virtual std::optional<Snapshot> latest() = 0;
  /// Whether nothing will follow the last result of `latest`.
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
  /// The last, or one of `ranks` absent ranks if none came.
  Snapshot snapshot;
};

/// Gives up when the source closes, or when no rank's state has changed for
/// `idleSeconds`.
WaitOutcome waitFor(Goal goal, SnapshotSource &source, uint64_t ranks,
                    double idleSeconds = unresponsiveSeconds);

/// For the report of an incomplete wait.
void markAbsentAsTimedOut(Snapshot &snapshot, double seconds);

} // namespace dagplan::status
