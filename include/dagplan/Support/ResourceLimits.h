// Finds how much memory and how many processors the machine, a container or a
// batch system allows this process.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace dagplan {

/// Describes the memory of the machine or of one control group.
struct MemoryLimit {
  /// All processes under the limit see the same id, which is never 0.
  uint64_t id;
  /// Messages use this phrase, such as "this machine has".
  std::string source;
  /// The limit includes swap. The held bytes leave out cached files.
  int64_t bytes, heldBytes;
  /// This estimates what can still be had without swapping.
  int64_t availableBytes;

  /// Throws an Error that starts with `purpose` if `more` bytes cannot be had.
  /// The system might grant them, and kill a process when they are touched.
  void require(int64_t more, std::string_view purpose) const;
};

/// Reads the process's control groups (version 1 or 2) and their ancestors.
class ControlGroups {
public:
  /// Looks for `proc` and `sys` in `root`.
  explicit ControlGroups(const std::filesystem::path &root = "/");

  /// Returns the machine's limit, then those of the groups that have a lower
  /// one.
  std::vector<MemoryLimit> memoryLimits() const;
  /// Returns the processors that the tightest quota pays for, or INT_MAX.
  int processors() const;

private:
  std::filesystem::path root;
  std::vector<std::filesystem::path> folders;
};

/// Smaller requests are not checked, because small plans start in microseconds
/// and should not read a dozen files.
constexpr int64_t minCheckedBytes = int64_t{16} << 20;

/// Throws an Error unless every limit, and `ulimit -v`, allows `bytes` more.
void requireMemory(int64_t bytes, std::string_view purpose);

} // namespace dagplan
