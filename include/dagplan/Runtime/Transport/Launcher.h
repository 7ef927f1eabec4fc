// Whether this process was started as one of several.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace dagplan::runtime {

struct Launcher {
  /// The environment variable that reveals the launcher, as NAME=VALUE.
  std::string evidence;
  /// Whether there are certainly other processes. The first process cannot tell
  /// if its launcher gives no count.
  bool startedSeveral;
};

/// Returns nothing if this process is known to be the only one.
std::optional<Launcher> findLauncher();

/// Returns those of "openmpi" and "mpich" that the launcher may serve, with the
/// likelier first. Only an MPI's own launcher rules out the other.
std::vector<std::string> mpisOfLauncher();

/// Returns this process's number among those that its launcher has started on
/// this host, if the launcher tells.
std::optional<int64_t> numberOnHost();

} // namespace dagplan::runtime
