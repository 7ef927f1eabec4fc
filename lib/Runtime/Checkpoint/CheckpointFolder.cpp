// Orders the renames and syncs of a commit, so that a kill or a loss of power
// never leaves half a checkpoint.

#include "CheckpointFolder.h"

#include "Metadata.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"

#include <set>

#include <unistd.h>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {
namespace {

constexpr std::string_view partialPrefix = ".partial-step-";

/// A new folder survives a loss of power only if its parent is synced.
OpenFile openOrCreate(const fs::path &path) {
  std::error_code ignored;
  std::vector<fs::path> missing;
  for (fs::path at = absolute(path); !exists(at, ignored);
       at = at.parent_path())
    missing.insert(missing.begin(), at);
  for (const fs::path &folder : missing) {
    makeFolder(folder);
    syncToDisk(folder.parent_path());
  }
  if (!is_directory(path, ignored))
    fail(path.string(), ": it is not a folder");
  if (access(path.c_str(), W_OK) != 0)
    fail(path.string(),
         ": cannot write in it: ", std::generic_category().message(errno));
  return OpenFile::open(path);
}

bool holdsSameStates(const fs::path &checkpoint, const Manifest &manifest) {
  try {
    return readManifest(checkpoint).indexes == manifest.indexes;
  } catch (const Damage &) {
    return false;
  }
}

/// A rank that sees a different folder under the same path, as on a local disk,
/// reports success too. So the root checks that it sees every rank's files.
void requireRanks(const fs::path &partial, int64_t ranks) {
  std::set<fs::path> found(fs::directory_iterator(partial), {});
  for (int64_t rank = 0; rank < ranks; ++rank)
    if (!found.contains(rankFolder(partial, rank)))
      fail("rank 0 does not see the files of rank ", rank, " in ",
           partial.parent_path().string(),
           "; all ranks must share that folder");
}

} // namespace

fs::path partialFolder(const fs::path &folder, std::string_view runId,
                       int64_t step) {
  return folder / concat(partialPrefix, step, "-", runId);
}

CheckpointFolder::CheckpointFolder(const fs::path &path)
    : path(path), handle(openOrCreate(path)),
      lock(path / ".lock", FileLock::IfHeld::GiveUp) {
  if (lock.isHeldByAnother() || !handle.tryLock())
    fail("dir_in_use: ", path.string(), " is locked by another run");
}

void CheckpointFolder::removeLeftovers() const {
  std::error_code ignored;
  for (const fs::directory_entry &entry : fs::directory_iterator(path))
    if (entry.path().filename().string().starts_with(partialPrefix))
      remove_all(entry.path(), ignored);
}

std::string CheckpointFolder::setAside(const fs::path &checkpoint,
                                       std::string_view why) const {
  std::string base = concat(why, "-", checkpoint.filename().string());
  std::string name = base;
  for (int copy = 2; exists(symlink_status(path / name)); ++copy)
    name = concat(base, ".", copy);
  moveEntry(checkpoint, path / name);
  return name;
}

void CheckpointFolder::commit(const fs::path &partial,
                              const Manifest &manifest) {
  fs::path target = path / concat("step-", manifest.step);
  // A finished run that is resumed reaches its last checkpoint again.
  if (exists(target) && holdsSameStates(target, manifest))
    return syncToDisk(path);
  requireRanks(partial, std::ssize(manifest.indexes));
  writeDurably(partial / manifestFile, printManifest(manifest));
  syncToDisk(partial);
  if (exists(target))
    setAside(target, "superseded");
  moveEntry(partial, target);
  try {
    syncToDisk(path);
  } catch (const Error &) {
    moveEntry(target, partial);
    throw;
  }
}

void CheckpointFolder::prune(int64_t step, int64_t keep,
                             std::string_view runId) const {
  std::map<int64_t, fs::path> old = listCheckpoints(path);
  old.erase(old.upper_bound(step), old.end());
  for (; std::ssize(old) > keep; old.erase(old.begin())) {
    fs::path expired = partialFolder(path, runId, old.begin()->first);
    moveEntry(old.begin()->second, expired);
    // Without this sync, a loss of power could bring back the old name without
    // its files.
    syncToDisk(path);
    remove_all(expired);
  }
}

} // namespace dagplan::checkpoint
