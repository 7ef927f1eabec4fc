// Declares the subcommands that need no compiler, which `dagplan` and
// `dagplan-run` share.

#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
} // namespace CLI

namespace dagplan {

namespace runtime {
struct FailedStep;
} // namespace runtime

/// Lets `run` take a graph in place of a plan.
struct GraphPlanner {
  /// Adds the options that `plan` will read, such as --size, to the subcommand.
  std::function<void(CLI::App &)> addOptions;
  /// Plans the graph in `paths` into the empty `folder`, or throws an Error.
  /// Returns the files that it has read. With `keepsGraph`, the plan has its
  /// graph.
  std::function<std::vector<std::filesystem::path>(
      const std::vector<std::string> &paths,
      const std::filesystem::path &folder, bool keepsGraph, int threads)>
      plan;
  /// Acts as a runtime::Diagnoser, given the bytecode that the plan has kept
  /// for each rank of this process, or none if any is missing.
  std::function<std::optional<std::string>(
      const runtime::FailedStep &step, const std::vector<std::string> &graphs)>
      diagnose;
};

/// Each subcommand does its work in its callback, and throws an Error if it
/// fails.
void addRunCommand(CLI::App &app, const GraphPlanner &planner = {});
void addVerifyCommand(CLI::App &app);
void addShowCommand(CLI::App &app);
void addCheckpointCommand(CLI::App &app);
void addStatusCommand(CLI::App &app);
void addPlaceCommand(CLI::App &app);

/// Parses the arguments, which runs the subcommand, and prints any error.
/// Returns the exit status: 1 for an Error, 2 for bad usage and 3 for a
/// TimeoutError.
int runCommandLine(CLI::App &app, int argc, char **argv);

} // namespace dagplan
