// Whether this process was started as one of several.

#pragma once

#include <optional>
#include <string>

namespace dagplan::runtime {

struct Launcher {
  /// The variable of the environment that shows it, as NAME=VALUE.
  std::string evidence;
  /// "openmpi" or "mpich", or "" if the launcher does not tell.
  std::string mpi;
  /// False for the first process of a launcher that gives no count.
  bool startedSeveral;
};

/// Nothing if the process is known to be the only one.
std::optional<Launcher> findLauncher();

} // namespace dagplan::runtime
