#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>

/// Outputs that are built beside their target and then take its place in one
/// move, so that a failure leaves nothing partial and an older one whole.
namespace dagplan {

/// A new folder, removed with its contents when this is destroyed.
class TemporaryFolder {
public:
  /// In $TMPDIR, or else in /tmp.
  TemporaryFolder();
  explicit TemporaryFolder(const std::filesystem::path &parent);
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  const std::filesystem::path &path() const { return folder; }
  /// Whether the folder outlives this.
  void setKept(bool value);

private:
  void create(const std::filesystem::path &parent, std::string_view remark);

  std::filesystem::path folder;
};

/// For a process that is about to end without unwinding: removes the temporary
/// folders, once no output is half in place. From then on, whatever would make,
/// remove or publish one blocks.
void abandonTemporaryFolders();

/// Has SIGINT, SIGTERM and SIGHUP do that before they end the process. A
/// program calls this once; a library does not.
void cleanUpOnInterrupt();

class StagedFile {
public:
  /// Follows a symbolic link. Refuses a target that is no regular file.
  explicit StagedFile(const std::filesystem::path &target);

  /// Where to write; it does not exist yet.
  std::filesystem::path path() const { return staging.path() / "new"; }
  const std::filesystem::path &destination() const { return target; }
  /// Throws an Error if the target is one of `inputs`, under any name.
  void refuseToReplace(std::span<const std::filesystem::path> inputs) const;
  /// Creates the target's missing parents too.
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

  /// The empty folder to write in.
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
