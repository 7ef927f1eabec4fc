// Keeps track of temporary folders, and moves finished outputs into place.

#include "dagplan/Support/StagedOutput.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/FileLock.h"

#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <mutex>

namespace fs = std::filesystem;

namespace dagplan {
namespace {

/// Runs `action`, wording a fault of the file system as one of `target`.
auto writing(const fs::path &target, auto action) {
  try {
    return action();
  } catch (const fs::filesystem_error &error) {
    fail(target.string(), ": cannot write it: ", error.code().message());
  }
}

fs::path resolve(const fs::path &target, fs::file_type expected) {
  if (target.empty())
    fail("the output path is empty");
  return writing(target, [&] {
    if (fs::exists(target) && fs::status(target).type() != expected)
      fail(target.string(), ": cannot write it: it exists and is not a ",
           expected == fs::file_type::directory ? "folder" : "regular file");
    fs::path resolved = fs::weakly_canonical(fs::absolute(target));
    return resolved.has_filename() ? resolved : resolved.parent_path();
  });
}

/// The result is on the target's file system, as a rename requires.
fs::path nearestExistingParent(const fs::path &target) {
  fs::path parent = target.parent_path();
  while (!fs::exists(parent))
    parent = parent.parent_path();
  return parent;
}

void moveTo(const fs::path &staged, const fs::path &target) {
  fs::create_directories(target.parent_path());
  if (fs::exists(target))
    fs::permissions(staged, fs::status(target).permissions());
  fs::rename(staged, target);
}

/// Lists the temporary folders that are still to be removed.
struct Registry {
  std::recursive_mutex mutex;
  std::set<fs::path> folders;
};

/// The registry is never destroyed, because a signal may come during exit.
Registry &registry() {
  static auto *instance = new Registry;
  return *instance;
}

/// Makes threads and processes take turns in a folder. An interrupt waits for
/// the turn to end, and so leaves no lock file behind.
class FolderLock {
public:
  explicit FolderLock(const fs::path &folder)
      : amongThreads(registry().mutex),
        amongProcesses(folder / ".dagplan-lock", FileLock::IfHeld::Wait) {}

private:
  std::scoped_lock<std::recursive_mutex> amongThreads;
  FileLock amongProcesses;
};

} // namespace

TemporaryFolder::TemporaryFolder() {
  const char *named = std::getenv("TMPDIR");
  create(named && *named ? named : "/tmp",
         "; it is for temporary files, so set TMPDIR to a writable folder");
}

TemporaryFolder::TemporaryFolder(const fs::path &parent) { create(parent, ""); }

void TemporaryFolder::create(const fs::path &parent, std::string_view remark) {
  std::scoped_lock lock(registry().mutex);
  std::string pattern = parent / ".dagplan-XXXXXX";
  if (!mkdtemp(pattern.data())) {
    const char *cause = std::strerror(errno);
    fail(parent.string(), ": cannot write in it: ", cause, remark);
  }
  folder = pattern;
  setKept(false);
}

TemporaryFolder::~TemporaryFolder() {
  std::scoped_lock lock(registry().mutex);
  std::error_code ignored;
  if (registry().folders.erase(folder) > 0)
    fs::remove_all(folder, ignored);
}

void TemporaryFolder::setKept(bool value) {
  std::scoped_lock lock(registry().mutex);
  if (value)
    registry().folders.erase(folder);
  else
    registry().folders.insert(folder);
}

void abandonTemporaryFolders() {
  registry().mutex.lock();
  for (const fs::path &folder : registry().folders) {
    // Rename it first, so that threads that still run add nothing to it.
    fs::path doomed = folder.string() + "-removed";
    std::error_code error;
    fs::rename(folder, doomed, error);
    fs::remove_all(error ? folder : doomed, error);
  }
}

StagedFile::StagedFile(const fs::path &file)
    : target(resolve(file, fs::file_type::regular)),
      staging(nearestExistingParent(target)) {}

void StagedFile::refuseToReplace(std::span<const fs::path> inputs) const {
  if (!fs::exists(target))
    return;
  for (const fs::path &input : inputs)
    if (std::error_code missing; fs::equivalent(target, input, missing))
      fail(input.string(), ": it is an input, and the output would replace it; "
                           "write that somewhere else");
}

void StagedFile::publish() {
  std::scoped_lock lock(registry().mutex);
  writing(target, [&] { moveTo(path(), target); });
}

StagedFolder::StagedFolder(const fs::path &folder, ListReplaceable list)
    : target(resolve(folder, fs::file_type::directory)),
      listReplaceable(std::move(list)), staging(nearestExistingParent(target)) {
  writing(target, [&] {
    // Check the target now, so that it is refused before any work is done.
    FolderLock lock(staging.path().parent_path());
    listUserEntries();
    if (target == fs::current_path())
      fail(target.string(), ": cannot replace the current folder; name a "
                            "folder inside it");
    fs::create_directory(path());
  });
}

std::set<std::string> StagedFolder::listUserEntries() const {
  std::set<std::string> names;
  if (!fs::exists(target) || fs::is_empty(target))
    return names;
  std::set<std::string> replaceable = listReplaceable(target);
  for (const fs::directory_entry &entry : fs::directory_iterator(target))
    if (!entry.is_regular_file() ||
        !replaceable.contains(entry.path().filename()))
      names.insert(entry.path().filename());
  return names;
}

/// Returns where the old folder went.
fs::path StagedFolder::exchange() {
  fs::permissions(path(), fs::status(target).permissions());
  if (renameat2(AT_FDCWD, path().c_str(), AT_FDCWD, target.c_str(),
                RENAME_EXCHANGE) == 0)
    return path();
  // Network file systems, the usual ones on clusters, cannot exchange.
  fs::path old = staging.path() / "old";
  fs::rename(target, old);
  try {
    fs::rename(path(), target);
  } catch (const fs::filesystem_error &) {
    staging.setKept(true);
    fs::rename(old, target);
    staging.setKept(false);
    throw;
  }
  return old;
}

void StagedFolder::publish() {
  writing(target, [&] {
    // Without the lock, another process could swap the folder again and discard
    // the user's entries while they are moved back.
    fs::create_directories(target.parent_path());
    FolderLock lock(target.parent_path());
    if (!fs::exists(target) || fs::is_empty(target))
      return moveTo(path(), target);
    std::set<std::string> userEntries = listUserEntries();
    for (const std::string &name : userEntries)
      if (fs::exists(path() / name))
        fail((target / name).string(),
             ": it is no part of the older output, and would be overwritten");
    fs::path old = exchange();
    staging.setKept(true);
    for (const std::string &name : userEntries) {
      std::error_code error;
      fs::rename(old / name, target / name, error);
      if (error)
        fail((old / name).string(), ": cannot move it back to ",
             target.string(), ": ", error.message());
    }
    staging.setKept(false);
  });
}

} // namespace dagplan
