// Declares how a run chooses, checks and restores the checkpoint that it
// continues from.

#pragma once

#include "CheckpointFolder.h"
#include "GuardedInputs.h"
#include "Repartition.h"
#include "SharedLayout.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

namespace dagplan::checkpoint {

/// Every method that is not a query is collective.
class Resumption {
public:
  Resumption(const ObservedProcesses &processes, JobArrays &job,
             const SharedLayout &shared, const Options &options)
      : processes(processes), job(job), shared(shared), ranks(shared.ranks),
        options(options) {}

  /// Picks the newest of `candidates` that is before the run's end and sound on
  /// all ranks. Throws unless there is one, and it has the job's schema. The
  /// ranks must have their rows by now.
  void choose(std::span<const std::filesystem::path> candidates);

  const Manifest &manifest() const { return chosen; }

  /// Throws unless the inputs are those that the checkpoint was made with.
  /// Copies the checkpoint's first values into `inputs`, for later saves.
  /// `current` is the result of `checkDistributions`, if the job has any.
  void checkInputs(std::span<GuardedInputs> inputs, const Catalog &current);
  void restore();
  /// Logs the checkpoints that were skipped, and how the chosen one differs
  /// from `current`. The damaged ones are renamed in `folder`, unless that is
  /// null.
  void logResumption(const Manifest &current,
                     const CheckpointFolder *folder) const;

private:
  std::optional<std::string> loadManifest(const std::filesystem::path &path);
  std::optional<std::string> verifyRanks(const std::filesystem::path &path);
  [[noreturn]] void refuseAllCandidates() const;
  void checkOnOtherPartition(std::span<GuardedInputs> inputs,
                             const Catalog &current, bool whole);
  void restoreRank(size_t local);

  const ObservedProcesses &processes;
  JobArrays &job;
  const SharedLayout &shared;
  std::span<const LocalRank> ranks;
  const Options &options;

  std::filesystem::path source;
  Manifest chosen;
  /// On the checkpoint's own partition, each local rank has its index here.
  std::vector<Index> indexes;
  std::optional<Repartition> repartition;
  /// The root knows which inputs another partition keeps it from comparing.
  std::vector<std::string> uncompared;
  /// These checkpoints were skipped, each for the error beside it.
  std::vector<std::pair<std::filesystem::path, std::string>> damaged;
};

} // namespace dagplan::checkpoint
