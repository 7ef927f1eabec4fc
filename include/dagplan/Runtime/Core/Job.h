#pragma once

#include "dagplan/Runtime/Core/Rank.h"
#include "dagplan/Runtime/Transport/Communicator.h"

#include <cmath>
#include <filesystem>

namespace dagplan::runtime {

class Ensemble;

struct JobOptions {
  /// 0 for this process's share of the cores.
  int threads = 0;
  bool profile = false;
  /// With one, this process runs its own rank; without, it runs all. It must
  /// outlive the job.
  Communicator *communicator = nullptr;
  /// How long a rank may wait for a message before a TimeoutError.
  double stallSeconds = INFINITY;
  /// For benchmarks: by how long each message is held back.
  double messageDelaySeconds = 0;
  /// For a process with many jobs, whose arrays are bound. Inputs and outputs
  /// then get memory only if a step needs it, and jobs without messages share
  /// an arena. Equal constants of its CPU plans are held once.
  bool sharesMemory = false;
  /// The GPUs that this host's CUDA ranks are dealt in turn, one for each
  /// position of their grids, starting over at the end. If empty, all there
  /// are.
  std::vector<int> gpus;
  /// How many independent kernels of a rank a GPU may run at once.
  int gpuStreams = 8;
};

/// A loaded plan, ready to step. Each fault is an Error. One thread uses a job
/// at a time.
class Job {
public:
  /// From one plan, or from the plans of ranks that were planned apart. Their
  /// files are not needed afterwards.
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

  int64_t stepsDone() const;
  /// The states keep their values, and the last outputs are gone.
  void setStepsDone(int64_t steps);

  /// Refuses further steps, and makes each other process throw an Error with
  /// `reason` when it next waits for a message.
  void abandon(const std::string &reason);
  /// For an abandoned job: whether MPI has let go of its memory, so that it can
  /// be destroyed while the process goes on.
  bool tryCancelMessages();

private:
  std::unique_ptr<Ensemble> ensemble;
  int64_t allRanks;
};

} // namespace dagplan::runtime
