// Declares how a run chooses, checks and restores the checkpoint that it
// continues from.

#pragma once

#include "CheckpointFolder.h"
#include "GuardedInputs.h"
#include "Participants.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

namespace dagplan::checkpoint {

/// Every method that is not a query is collective.
class Resumption {
public:
  Resumption(const ObservedProcesses &processes,
             std::span<const LocalRank> ranks, int64_t worldSize,
             const Options &options)
      : processes(processes), ranks(ranks), worldSize(worldSize),
        options(options) {}

  /// Picks the newest of `candidates` that is before the run's end and sound on
  /// all ranks. Throws unless there is one, and it has the job's schema.
  void choose(std::span<const std::filesystem::path> candidates);

  const Manifest &manifest() const { return chosen; }

  /// Throws unless the inputs are those that the checkpoint was made with.
  /// Copies the checkpoint's first values into `inputs`, for later saves.
  void checkInputs(std::span<GuardedInputs> inputs, bool whole) const;
  void restore(runtime::Job &job) const;
  /// Logs the checkpoints that were skipped, and how the chosen one differs
  /// from `current`. The damaged ones are renamed in `folder`, unless that is
  /// null.
  void logResumption(const Manifest &current,
                     const CheckpointFolder *folder) const;

private:
  std::optional<std::string> loadManifest(const std::filesystem::path &path);
  std::optional<std::string> verifyRanks(const std::filesystem::path &path);

  const ObservedProcesses &processes;
  std::span<const LocalRank> ranks;
  int64_t worldSize;
  const Options &options;

  std::filesystem::path source;
  Manifest chosen;
  /// Each local rank has its index here.
  std::vector<Index> indexes;
  /// These checkpoints were skipped, each for the error beside it.
  std::vector<std::pair<std::filesystem::path, std::string>> damaged;
};

} // namespace dagplan::checkpoint
