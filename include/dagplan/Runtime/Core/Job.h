// The runtime's entry point: loads a plan and steps its ranks.

#pragma once

#include "dagplan/Runtime/Core/FailedStep.h"
#include "dagplan/Runtime/Core/Rank.h"
#include "dagplan/Runtime/Transport/Communicator.h"

#include <cmath>
#include <filesystem>

namespace dagplan::runtime {

class JobExecutor;

struct JobOptions {
  /// The default of 0 takes this process's share of the cores.
  int threads = 0;
  bool profile = false;
  /// With a communicator, this process runs only its own rank; without one, it
  /// runs all ranks. The communicator must outlive the job.
  Communicator *communicator = nullptr;
  /// How long a rank may wait for a message before a TimeoutError.
  double stallSeconds = INFINITY;
  /// Benchmarks set this to hold each message back, as a slow network would.
  double messageDelaySeconds = 0;
  /// Saves memory in a process that has many jobs and binds their arrays.
  /// Inputs and outputs get memory only if a step needs it, jobs without
  /// messages share one arena, and equal constants are held once.
  bool sharesMemory = false;
  /// The GPUs to assign to the devices of this host's ranks, in order and
  /// starting over at the end. An empty list means all GPUs.
  std::vector<int> gpus;
  /// How many independent kernels of a rank a GPU may run at once.
  int gpuStreams = 8;
  /// A step whose outputs or states hold a value that this forbids throws a
  /// NotFiniteError. If any rank has messages, all processes then wait for each
  /// other at the end of each step.
  CheckMode check = CheckMode::None;
};

/// A loaded plan, ready to step. Failures throw Error. Only one thread may use
/// a job at a time.
class Job {
public:
  /// Loads one plan, or the plans of ranks that were planned apart. Their files
  /// are not needed afterwards.
  explicit Job(std::span<const std::filesystem::path> folders,
               const JobOptions &options = {});
  explicit Job(const std::filesystem::path &folder,
               const JobOptions &options = {})
      : Job(std::span(&folder, 1), options) {}
  ~Job();

  /// The ranks that run in this process, in rising order.
  std::span<Rank *const> ranks() const;
  int64_t worldSize() const { return allRanks; }
  int threads() const;

  /// Runs one step of each rank, and allocates nothing. If it fails part-way,
  /// a job with states, messages or several ranks refuses further steps.
  void step();
  /// Like `step`, but a rank on GPUs returns once its last work is queued,
  /// unless the job profiles or checks. If that work fails, the error is thrown
  /// by the next wait for the GPU, and by any use of the results.
  void submit();

  /// A step that fails the check calls `diagnoser` before it throws or returns.
  void setDiagnoser(Diagnoser diagnoser);

  int64_t stepsDone() const;
  /// Sets the step counter. The states keep their values, but the last step's
  /// outputs can no longer be read.
  void setStepsDone(int64_t steps);

  /// Refuses further steps, and makes each other process throw an Error with
  /// `reason` when it next waits for a message.
  void abandon(const std::string &reason);
  /// Cancels what it can of an abandoned job's messages. Returns whether MPI
  /// has stopped using the job's memory, so that the job can be destroyed.
  bool tryCancelMessages();

private:
  std::unique_ptr<JobExecutor> executor;
  int64_t allRanks;
};

} // namespace dagplan::runtime
