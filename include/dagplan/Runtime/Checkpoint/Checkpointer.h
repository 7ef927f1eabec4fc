#pragma once

#include "dagplan/Runtime/Core/Job.h"

#include <functional>

namespace dagplan::checkpoint {

struct Options {
  /// The step at which the run ends, counting restored steps.
  int64_t steps = 0;
  /// Where to save, or empty for a run that is only restored.
  std::filesystem::path folder;
  /// The most steps between two saves, and how many checkpoints stay.
  int64_t every = 0, keep = 2;
  /// Whether to go on from the newest sound checkpoint in `folder`.
  bool resume = false;
  /// A checkpoint, or a folder of them, to start a new `folder` from.
  std::filesystem::path resumeFrom;
  /// Takes notes and warnings as lines, in the process of rank 0.
  std::function<void(const std::string &)> tell = [](const std::string &) {};

  bool hasCheckpoints() const { return !folder.empty() || !resumeFrom.empty(); }
};

/// Throws an `illegal_step` Error unless the job is short of `lastStep`.
void requireStepsLeft(const runtime::Job &job, int64_t lastStep);

/// What this process has seen so far.
struct Summary {
  /// The step that was restored, and that of the last save; or 0.
  int64_t resumedFrom = 0, lastSaved = 0;
  int64_t saves = 0, failedSaves = 0, backgroundSaves = 0;
  /// The memory for snapshots, of the rank that has most.
  int64_t snapshotBytes = 0;
  /// For how long saves have held up the steps.
  double pauseSeconds = 0;
  /// Whether the run was asked to stop, and did so before its end.
  bool stopped = false;
};

/// One JSON object.
std::string printSummary(const Summary &summary);

/// Saves and restores one run of a job. With a communicator, all processes make
/// the same calls, and an Error is thrown in all of them.
class Checkpointer {
public:
  /// Refuses a plan with reasons and illegal steps, locks the folder, and finds
  /// the checkpoint to resume from. It leaves the job as it is.
  Checkpointer(runtime::Job &job, runtime::Communicator *communicator,
               Options options);
  ~Checkpointer();

  /// If so, the states need no first values, but any that are given must be
  /// those of the saved run.
  bool resumes() const;
  /// Checks the inputs against the checkpoint, and restores it. All inputs must
  /// be given by now, and must stay as they are until `finish`.
  void start();
  /// Follows each step, saves if it is time, and returns whether the run goes
  /// on. Once any process has asked to stop, it ends at the next legal step.
  bool afterStep(bool stopRequested);
  /// Waits for a save in the background. Returns why the last save failed, if
  /// it did.
  std::optional<std::string> finish();
  /// For a process that cannot go on, in place of its next call. The others get
  /// an Error with `reason` instead of waiting for it.
  void abandon(const std::string &reason);

  const Summary &summary() const;

private:
  class Run;
  std::unique_ptr<Run> run;
};

/// While one lives, SIGUSR1 sets a flag and does not end the process.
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
