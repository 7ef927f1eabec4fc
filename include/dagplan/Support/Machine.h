#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

/// What the machine, a container or a batch system allows this process.
namespace dagplan {

/// The machine's memory, or that of a control group, with what all processes
/// under it hold.
struct MemoryLimit {
  /// The same for all processes under the limit, and never 0.
  uint64_t id;
  /// For messages, such as "this machine has".
  std::string source;
  /// With swap, and the part of that which is not cached files.
  int64_t bytes, heldBytes;
  /// What can still be had without swapping, as an estimate.
  int64_t availableBytes;

  /// Throws an Error that starts with `purpose` if `more` bytes cannot be had.
  /// The system might grant them, and kill a process when they are touched.
  void require(int64_t more, std::string_view purpose) const;
};

/// The process's control groups, in either version, and all groups above them.
class ControlGroups {
public:
  /// Reads `proc` and `sys` in `root`.
  explicit ControlGroups(const std::filesystem::path &root = "/");

  /// The machine's first, and then those of the groups that have a tighter one.
  std::vector<MemoryLimit> memoryLimits() const;
  /// How many processors the tightest quota pays for, or INT_MAX.
  int processors() const;

private:
  std::filesystem::path root;
  std::vector<std::filesystem::path> folders;
};

/// Less than this is not checked, since small plans start in microseconds and
/// should not read a dozen files.
constexpr int64_t minCheckedBytes = int64_t{16} << 20;

/// Requires `bytes` more of every limit, and of `ulimit -v`.
void requireMemory(int64_t bytes, std::string_view purpose);

} // namespace dagplan
