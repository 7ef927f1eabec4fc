#pragma once

#include "Folder.h"
#include "GuardedInputs.h"
#include "Participants.h"
#include "WriteRank.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

#include <future>

namespace dagplan::checkpoint {

/// Takes one save at a time from capture to commit. Files are written by
/// another thread where there is a snapshot, but only the caller talks to
/// processes, and all processes make the same calls.
class Saver {
public:
  /// Only the first process has a `folder`. `manifest` lacks step and indexes.
  Saver(const ObservedProcesses &processes, std::span<const LocalRank> ranks,
        Folder *folder, const Options &options, Manifest manifest,
        int64_t firstStep, Summary &summary);

  /// Waits for the last save, and starts one of the states as they are now.
  void begin(int64_t step, std::span<const GuardedInputs> inputs);
  /// Takes the save as far as it goes without waiting for any process's disk.
  void poll();
  void finish();

  bool isIdle() const { return phase == Phase::Idle; }
  /// Why the last save that has ended failed, if it did.
  const std::optional<std::string> &lastFault() const { return fault; }

private:
  enum class Phase : uint8_t { Idle, Writing, Committing };

  std::string write(const LocalRank &local, const char *snapshot,
                    Index index) const;
  std::string commit(std::span<const std::string> results);
  void launch(std::function<void()> work);
  void advance();

  const ObservedProcesses &processes;
  std::span<const LocalRank> ranks;
  Folder *folder;
  const Options &options;
  Manifest manifest;
  Summary &summary;
  std::string run;
  std::optional<std::string> fault;
  std::vector<Snapshot> snapshots;

  Phase phase = Phase::Idle;
  bool inBackground = false;
  /// These belong to the task while it runs. A result or an outcome starts with
  /// a mark for success or failure.
  std::vector<std::string> results;
  std::string outcome;
  /// Last, because destroying it waits for the thread.
  std::future<void> task;
};

} // namespace dagplan::checkpoint
