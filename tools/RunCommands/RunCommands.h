#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
} // namespace CLI

/// The subcommands that need no compiler.
namespace dagplan {

/// Lets `run` take a graph in place of a plan.
struct GraphPlanner {
  /// Adds the options that `plan` will read, such as --size, to the subcommand.
  std::function<void(CLI::App &)> addOptions;
  /// Plans the graph in `paths` into the empty `folder`, or throws an Error.
  /// Gives the files that it has read.
  std::function<std::vector<std::filesystem::path>(
      const std::vector<std::string> &paths,
      const std::filesystem::path &folder)>
      plan;
};

/// These do their work in the subcommand's callback, and throw an Error.
void addRunCommand(CLI::App &app, const GraphPlanner &planner = {});
void addVerifyCommand(CLI::App &app);
void addShowCommand(CLI::App &app);
void addCheckpointCommand(CLI::App &app);
void addStatusCommand(CLI::App &app);
void addPlaceCommand(CLI::App &app);

/// Parses, which runs the callbacks, prints any error, and returns the exit
/// status: 1 for an Error, 2 for bad usage and 3 for a TimeoutError.
int runCommandLine(CLI::App &app, int argc, char **argv);

} // namespace dagplan
