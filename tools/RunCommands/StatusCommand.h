// Declares the options and the entry point of `dagplan status`.

#pragma once

#include <string>

namespace dagplan {

struct StatusOptions {
  std::string directory;
  bool json = false;
  /// This is "started", "finished", or empty for no wait.
  std::string wait;
  double idleSeconds = 30;
};

/// Prints the status. It then throws an Error if the run has failed, or a
/// TimeoutError if the wait has timed out.
void showStatus(const StatusOptions &options);

} // namespace dagplan
