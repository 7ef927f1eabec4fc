// Declares the interface through which a run saves its states and resumes from
// them.

#pragma once

#include "dagplan/Runtime/Checkpoint/JobArrays.h"
#include "dagplan/Runtime/Core/Job.h"

#include <functional>

namespace dagplan::checkpoint {

/// This is the last step of a program that decides by itself when it ends.
constexpr int64_t openEnded = INT64_MAX;

struct Options {
  /// The run ends at this step. Restored steps count towards it.
  int64_t steps = 0;
  /// Checkpoints are saved here. It is empty for a run that is only restored.
  std::filesystem::path folder;
  /// Saves are at most `every` steps apart, and the newest `keep` are kept.
  int64_t every = 0, keep = 2;
  /// If this is set, the run continues from the newest sound checkpoint in
  /// `folder`.
  bool resume = false;
  /// The run starts from this checkpoint, or from the newest in this folder.
  std::filesystem::path resumeFrom;
  /// The process of rank 0 passes each note and warning to this, as one line.
  std::function<void(const std::string &)> log = [](const std::string &) {};

  bool hasCheckpoints() const { return !folder.empty() || !resumeFrom.empty(); }
};

/// Throws an `illegal_step` Error unless the job is short of `lastStep`.
void requireStepsLeft(const runtime::Job &job, int64_t lastStep);

/// Counts what this process has restored and saved so far.
struct Summary {
  /// These are the steps of the restored checkpoint and of the last save, or 0.
  int64_t resumedFrom = 0, lastSaved = 0;
  int64_t saves = 0, failedSaves = 0, backgroundSaves = 0;
  /// This is the snapshot memory of the local rank that has the most.
  int64_t snapshotBytes = 0;
  /// Saves have held up the steps for this long in all.
  double pauseSeconds = 0;
  /// The run was asked to stop, and did so before its last step.
  bool stopped = false;
};

void mapFields(auto &field, const Summary &summary) {
  field("resumed_from", summary.resumedFrom);
  field("last_saved", summary.lastSaved);
  field("saves", summary.saves);
  field("failed_saves", summary.failedSaves);
  field("background_saves", summary.backgroundSaves);
  field("snapshot_bytes", summary.snapshotBytes);
  field("pause_seconds", summary.pauseSeconds);
  field("stopped", summary.stopped);
}

/// Saves and restores one run of a job. With a communicator, every call is
/// collective, and an Error is thrown in all processes or in none.
class Checkpointer {
public:
  /// Refuses a plan that cannot be checkpointed and steps that its contracts
  /// forbid, locks the folder, and finds whether there is a checkpoint to
  /// resume from. It does not change the job.
  Checkpointer(runtime::Job &job, runtime::Communicator *communicator,
               Options options);
  /// Does the same for any other arrays, which must outlive it.
  Checkpointer(JobArrays &arrays, runtime::Communicator *communicator,
               Options options);
  ~Checkpointer();

  /// A run that resumes needs no first values for its states, but any that are
  /// given must be those of the saved run.
  bool resumes() const;
  /// Checks the inputs against the checkpoint, and restores it. All inputs must
  /// be given by now, and must stay as they are until `finish`.
  void start();
  /// Must be called after each step. It saves if that is due, and returns
  /// whether the run continues. Once any process has asked to stop, the run
  /// ends at the next step that may be saved.
  bool afterStep(bool stopRequested);
  /// An open-ended run calls this in place of `afterStep`, and then `save` if
  /// it returns true. So its states need values only when they are saved.
  bool isSaveDue(bool stopRequested);
  /// Saves the states of an open-ended run, unless this step has a checkpoint
  /// or is step 0.
  void save();
  /// Waits for a save in the background. Returns why the last save failed, if
  /// it did.
  std::optional<std::string> finish();
  /// A process that cannot continue calls this in place of its next call. The
  /// others get an Error with `reason` instead of waiting for it.
  void abandon(const std::string &reason);

  const Summary &summary() const;

private:
  class Impl;
  std::unique_ptr<JobArrays> ownArrays;
  std::unique_ptr<Impl> impl;
};

/// While an instance exists, SIGUSR1 is recorded and does not end the process.
class StopSignal {
public:
  StopSignal();
  StopSignal(const StopSignal &) = delete;
  StopSignal &operator=(const StopSignal &) = delete;
  ~StopSignal();

  bool wasRaised() const;

private:
  uint64_t raisedBefore;
};

} // namespace dagplan::checkpoint
