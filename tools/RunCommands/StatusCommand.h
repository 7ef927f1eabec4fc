#pragma once

#include <string>

namespace dagplan {

struct StatusOptions {
  std::string directory;
  bool json = false;
  /// "started", "finished", or "" for no wait.
  std::string wait;
  double idleSeconds = 30;
};

/// Prints the status, and then throws an Error if the run has failed, or a
/// TimeoutError if the wait has.
void showStatus(const StatusOptions &options);

} // namespace dagplan
