// Reads limits on memory and processors from /proc and /sys/fs/cgroup.

#include "dagplan/Support/ResourceLimits.h"

#include "dagplan/Support/Fail.h"

#include <climits>
#include <fstream>
#include <optional>

#include <sys/resource.h>
#include <sys/stat.h>

namespace fs = std::filesystem;

namespace dagplan {
namespace {

/// Looks up `name` in a file of names and numbers.
std::optional<int64_t> valueIn(const fs::path &path, std::string_view name) {
  std::ifstream file(path);
  int64_t value = 0;
  for (std::string word; file >> word;)
    if (word == name && file >> value)
      return value;
  return std::nullopt;
}

int64_t limitIn(const fs::path &folder) {
  for (const char *name : {"memory.max", "memory.limit_in_bytes"})
    if (int64_t limit = 0; std::ifstream(folder / name) >> limit)
      return limit;
  return INT64_MAX;
}

/// A group's folder has one inode, whatever a container calls it.
uint64_t inodeOf(const fs::path &folder) {
  struct stat status{};
  stat(folder.c_str(), &status);
  return status.st_ino;
}

} // namespace

ControlGroups::ControlGroups(const fs::path &root) : root(root) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(groups, id, ':') &&
       std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    folders.push_back(root / "sys/fs/cgroup" / controllers);
    for (const fs::path &name : fs::path(group).relative_path())
      folders.push_back(folders.back() / name);
  }
}

std::vector<MemoryLimit> ControlGroups::memoryLimits() const {
  auto ofMachine = [&](std::string_view name) {
    return 1024 * valueIn(root / "proc/meminfo", name).value_or(0);
  };
  int64_t memory = ofMachine("MemTotal:"), swap = ofMachine("SwapTotal:");
  std::vector<MemoryLimit> limits;
  if (memory > 0)
    limits.push_back({UINT64_MAX, "this machine has", memory + swap,
                      ofMachine("AnonPages:") + ofMachine("Shmem:"),
                      ofMachine("MemAvailable:")});
  for (const fs::path &folder : folders) {
    int64_t bytes = limitIn(folder);
    if (bytes >= memory)
      continue;
    fs::path usage = folder / "memory.stat";
    bool isVersion1 = valueIn(usage, "total_rss").has_value();
    int64_t held =
        valueIn(usage, isVersion1 ? "total_rss" : "anon").value_or(0) +
        valueIn(usage, isVersion1 ? "total_shmem" : "shmem").value_or(0);
    // What exceeds a group's limit may go to swap.
    limits.push_back({inodeOf(folder), "this process's control group allows",
                      bytes + swap, held, bytes - held});
  }
  return limits;
}

int ControlGroups::processors() const {
  int64_t least = INT_MAX;
  for (const fs::path &folder : folders) {
    int64_t quota = 0, period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0)
      least = std::min(least, (quota + period - 1) / period);
  }
  return static_cast<int>(least);
}

void MemoryLimit::require(int64_t more, std::string_view purpose) const {
  if (more > bytes - heldBytes)
    fail(purpose, " need ", more, " bytes, and ", source, " at most ", bytes,
         more > bytes ? "" : concat(", of which ", heldBytes, " are in use"));
}

void requireMemory(int64_t bytes, std::string_view purpose) {
  if (bytes < minCheckedBytes)
    return;
  for (const MemoryLimit &limit : ControlGroups().memoryLimits())
    limit.require(bytes, purpose);
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  if (static_cast<uint64_t>(bytes) > addresses.rlim_cur)
    fail(purpose, " need ", bytes, " bytes, and ulimit -v allows at most ",
         addresses.rlim_cur);
}

} // namespace dagplan
