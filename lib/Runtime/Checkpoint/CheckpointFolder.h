// Declares the folder in which a run commits and removes its checkpoints.

#pragma once

#include "OpenFile.h"
#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"
#include "dagplan/Support/FileLock.h"

namespace dagplan::checkpoint {

/// Returns where a run builds its checkpoint of `step`. The `runId` keeps it
/// apart from what a dying process of an earlier run may still write.
std::filesystem::path partialFolder(const std::filesystem::path &folder,
                                    std::string_view runId, int64_t step);

/// Locks a folder of checkpoints for one run. Every entry that is named
/// `step-<B>` is a complete checkpoint at every moment.
class CheckpointFolder {
public:
  /// Creates the folder if it is missing. Throws a `dir_in_use` Error if
  /// another run has locked it.
  explicit CheckpointFolder(const std::filesystem::path &path);

  /// Removes what killed runs were building or deleting.
  void removeLeftovers() const;
  /// Gives a checkpoint an unused name that starts with `why`, and returns it.
  std::string setAside(const std::filesystem::path &checkpoint,
                       std::string_view why) const;

  /// Turns the ranks' synced files in `partial` into a checkpoint. If that
  /// fails, only `partial` is left.
  void commit(const std::filesystem::path &partial, const Manifest &manifest);
  /// Removes all but the newest `keep` of the checkpoints up to `step`.
  void prune(int64_t step, int64_t keep, std::string_view runId) const;

private:
  std::filesystem::path path;
  /// Both are locked. The folder can be locked even on a full disk, but only
  /// the lock of a file reaches other hosts.
  OpenFile handle;
  FileLock lock;
};

} // namespace dagplan::checkpoint
