#pragma once

#include "OpenFile.h"
#include "dagplan/Runtime/Checkpoint/Stored.h"
#include "dagplan/Support/FileLock.h"

namespace dagplan::checkpoint {

/// Where one run's checkpoint of `step` is built. `run` tells it from what a
/// dying process of an earlier run may still write.
std::filesystem::path partialFolder(const std::filesystem::path &folder,
                                    std::string_view run, int64_t step);

/// A folder of checkpoints, locked for one run. Whatever is named `step-<B>` in
/// it is whole at every moment.
class Folder {
public:
  /// Creates it if need be, or throws a `dir_in_use` Error if it is locked.
  explicit Folder(const std::filesystem::path &path);

  /// What killed runs were building or deleting.
  void removeLeftovers() const;
  /// Gives a checkpoint an unused name that starts with `why`, and returns it.
  std::string setAside(const std::filesystem::path &checkpoint,
                       std::string_view why) const;

  /// Makes a checkpoint of the ranks' durable files. If that fails, there is
  /// none of it but `partial`.
  void commit(const std::filesystem::path &partial, const Manifest &manifest);
  /// Of those up to `step`, leaves the newest `keep`.
  void prune(int64_t step, int64_t keep, std::string_view run) const;

private:
  std::filesystem::path path;
  /// The folder's own lock holds on a full disk too, but only the file's
  /// reaches other hosts.
  OpenFile handle;
  FileLock lock;
};

} // namespace dagplan::checkpoint
