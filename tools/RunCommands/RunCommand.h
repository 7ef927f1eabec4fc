#pragma once

#include "RunCommands.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

namespace dagplan {

struct RunOptions {
  std::vector<std::string> paths;
  std::string inputs, outputs, statusDir;
  runtime::JobOptions job;
  checkpoint::Options run{.steps = 1};
  bool json = false;
  /// "auto", "none", or the name of a plugin.
  std::string mpi = "auto";
  /// One of the given options that apply to a graph only, or "".
  std::string planningOption;
};

/// A failure whose message has been printed.
struct ReportedFailure : std::exception {};

void runPlan(const RunOptions &options, const GraphPlanner &planner);

/// Prints the exception that is being handled, and returns its exit status.
int reportCurrentException();

} // namespace dagplan
