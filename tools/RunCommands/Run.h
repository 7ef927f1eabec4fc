#pragma once

#include "RunCommands.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"
#include "dagplan/Runtime/Core/Job.h"
#include "dagplan/Support/Error.h"

namespace dagplan {

struct RunOptions {
  std::vector<std::string> paths;
  std::string inputs, outputs, statusDir;
  int64_t steps = 1;
  runtime::JobOptions job;
  checkpoint::Options checkpoints;
  bool json = false;
  /// "auto", "none", or the name of a plugin.
  std::string mpi = "auto";
  /// One of the given options that apply to a graph only, or "".
  std::string planningOption;
};

/// A fault that all processes have met at the same point, so that they can end
/// in good order. If all aborted, the launcher's exit status would be a race.
class SharedError : public Error {
public:
  using Error::Error;
};

/// A failure whose message has been printed.
struct ReportedFailure : std::exception {};

void runPlan(const RunOptions &options, const GraphPlanner &planner);

/// Prints the exception that is being handled, and returns its exit status.
int reportCurrentException();

} // namespace dagplan
