// Declares the options and the entry point of `dagplan run`.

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
  /// This is "auto", "none", or the name of an MPI plugin.
  std::string mpi = "auto";
  /// This names one of the given flags that apply only to a graph, or is empty.
  std::string planningOption;
};

/// This is thrown for a failure whose message has already been printed.
struct ReportedFailure : std::exception {};

void runPlan(const RunOptions &options, const GraphPlanner &planner);

/// Prints the exception that is being handled, and returns its exit status.
int reportCurrentException();

} // namespace dagplan
