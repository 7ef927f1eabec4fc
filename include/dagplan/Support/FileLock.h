// Mutual exclusion among processes, even on different hosts.

#pragma once

#include <filesystem>

namespace dagplan {

/// Holds an exclusive `flock` on a file that exists only for that, and removes
/// it afterwards. NFS and Lustre share the lock of a file among hosts, but not
/// that of a folder. If the file cannot be made or locked, this locks nothing.
class FileLock {
public:
  enum class IfHeld : uint8_t { Wait, GiveUp };

  FileLock(std::filesystem::path path, IfHeld ifHeld);
  FileLock(const FileLock &) = delete;
  FileLock &operator=(const FileLock &) = delete;
  ~FileLock();

  bool isHeldByAnother() const { return heldByAnother; }

private:
  bool isInPlace() const;

  std::filesystem::path path;
  int descriptor = -1;
  bool heldByAnother = false;
};

} // namespace dagplan
