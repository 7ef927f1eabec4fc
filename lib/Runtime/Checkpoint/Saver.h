// Declares the state machine that takes one save at a time from capture to
// commit.

#pragma once

#include "CheckpointFolder.h"
#include "GuardedInputs.h"
#include "Participants.h"
#include "WriteRank.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

#include <future>

namespace dagplan::checkpoint {

/// Where the states fit in a snapshot, another thread writes the files. Only
/// the calling thread talks to the other processes, and every method that is
/// not a query is collective.
class Saver {
public:
  /// Only the root has a `folder`. The saver fills in the step and the indexes
  /// of `manifest`.
  Saver(const ObservedProcesses &processes, std::span<const LocalRank> ranks,
        CheckpointFolder *folder, const Options &options, Manifest manifest,
        int64_t firstStep, Summary &summary);

  /// Waits for the last save, and starts one of the states as they are now.
  void begin(int64_t step, std::span<const GuardedInputs> inputs);
  /// Takes the save as far as it goes without waiting for any process's disk.
  void poll();
  void finish();

  bool isIdle() const { return phase == Phase::Idle; }
  /// Returns why the last save that has ended failed, if it did.
  const std::optional<std::string> &lastFailure() const { return failure; }

private:
  enum class Phase : uint8_t { Idle, Writing, Committing };

  std::string write(const LocalRank &local, const char *snapshot,
                    Index index) const;
  std::string commit(std::span<const std::string> results);
  void launch(std::function<void()> work);
  void advance();

  const ObservedProcesses &processes;
  std::span<const LocalRank> ranks;
  CheckpointFolder *folder;
  const Options &options;
  Manifest manifest;
  Summary &summary;
  std::string runId;
  std::optional<std::string> failure;
  std::vector<Snapshot> snapshots;

  Phase phase = Phase::Idle;
  bool inBackground = false;
  /// Only the task may touch these while it runs. Each string starts with a
  /// mark for success or failure.
  std::vector<std::string> results;
  std::string outcome;
  /// This member comes last, because destroying it waits for the thread that
  /// uses the others.
  std::future<void> task;
};

} // namespace dagplan::checkpoint
