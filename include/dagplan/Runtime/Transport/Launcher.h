// Whether this process was started as one of several.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace dagplan::runtime {

struct Launcher {
  /// The environment variable that reveals the launcher, as NAME=VALUE.
  std::string evidence;
  /// "openmpi" or "mpich", or "" if the launcher does not tell.
  std::string mpi;
  /// Whether there are certainly other processes. The first process cannot tell
  /// if its launcher gives no count.
  bool startedSeveral;
};

/// Returns nothing if this process is known to be the only one.
std::optional<Launcher> findLauncher();

/// Returns this process's number among those that its launcher has started on
/// this host, if the launcher tells.
std::optional<int64_t> numberOnHost();

} // namespace dagplan::runtime
