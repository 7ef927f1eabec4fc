#pragma once

#include "Folder.h"
#include "GuardedInputs.h"
#include "Participants.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

namespace dagplan::checkpoint {

/// The checkpoint that a run goes on from. All processes make the same calls.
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

  /// Throws unless the inputs are those that it was made with, and passes its
  /// first values on to them.
  void checkInputs(std::span<GuardedInputs> inputs, bool whole) const;
  void restore(runtime::Job &job) const;
  /// Says what differs from `current`, and sets the damaged ones aside in
  /// `folder` unless that is null.
  void announce(const Manifest &current, const Folder *folder) const;

private:
  std::optional<std::string> loadManifest(const std::filesystem::path &path);
  std::optional<std::string> verifyRanks(const std::filesystem::path &path);

  const ObservedProcesses &processes;
  std::span<const LocalRank> ranks;
  int64_t worldSize;
  const Options &options;

  std::filesystem::path source;
  Manifest chosen;
  /// One for each local.
  std::vector<Index> indexes;
  /// Each with its first fault.
  std::vector<std::pair<std::filesystem::path, std::string>> damaged;
};

} // namespace dagplan::checkpoint
