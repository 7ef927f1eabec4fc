// Outputs that are built beside their target and then take its place in one
// move, so that a failure leaves no partial output and keeps an older one.

#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>

namespace dagplan {

/// Makes a folder, and removes it with its contents in the destructor.
class TemporaryFolder {
public:
  /// Makes the folder in $TMPDIR, or else in /tmp.
  TemporaryFolder();
  explicit TemporaryFolder(const std::filesystem::path &parent);
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  const std::filesystem::path &path() const { return folder; }
  /// Decides whether the folder outlives this object.
  void setKept(bool value);

private:
  void create(const std::filesystem::path &parent, std::string_view remark);

  std::filesystem::path folder;
};

/// Removes the temporary folders of a process that is about to end without
/// unwinding. It waits until no output is half in place. From then on, any call
/// that would make, remove or publish a folder blocks.
void abandonTemporaryFolders();

/// Makes SIGINT, SIGTERM and SIGHUP call `abandonTemporaryFolders` before they
/// end the process. A program calls this once; a library must not.
void cleanUpOnInterrupt();

class StagedFile {
public:
  /// Follows a symbolic link. Refuses a target that is no regular file.
  explicit StagedFile(const std::filesystem::path &target);

  /// Returns the path to write to, which does not exist yet.
  std::filesystem::path path() const { return staging.path() / "new"; }
  const std::filesystem::path &destination() const { return target; }
  /// Throws an Error if the target is one of `inputs`, under any name.
  void refuseToReplace(std::span<const std::filesystem::path> inputs) const;
  /// Moves the file into place, and creates any missing parent folders.
  void publish();

private:
  std::filesystem::path target;
  TemporaryFolder staging;
};

class StagedFolder {
public:
  /// Names the entries of a non-empty folder that are an older output, or
  /// throws an Error if the folder is something else.
  using ListReplaceable =
      std::function<std::set<std::string>(const std::filesystem::path &)>;

  StagedFolder(const std::filesystem::path &target,
               ListReplaceable listReplaceable);

  /// Returns the empty folder to write in.
  std::filesystem::path path() const { return staging.path() / "new"; }
  /// Whatever else the user keeps in the old folder moves to the new one.
  void publish();

private:
  std::set<std::string> listUserEntries() const;
  std::filesystem::path exchange();

  std::filesystem::path target;
  ListReplaceable listReplaceable;
  TemporaryFolder staging;
};

} // namespace dagplan
