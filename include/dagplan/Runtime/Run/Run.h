// Declares the run loop that `dagplan run`, the C API and Python all use.

#pragma once

#include "dagplan/Runtime/Checkpoint/Checkpointer.h"
#include "dagplan/Runtime/Run/StepTimes.h"
#include "dagplan/Runtime/Status/Monitor.h"

namespace dagplan::runtime {

/// Steps a job up to `options.steps`, saves and restores it if the options name
/// any checkpoints, and keeps a monitor informed. The caller constructs it,
/// gives the inputs, calls `prepare` and `start`, calls `step` until that
/// returns false, and calls `finish`. With checkpoints, all these calls are
/// collective. The caller decides what a failure does to the other processes:
/// it either aborts them or calls `abandon`.
class Run {
public:
  /// Locks the folder of checkpoints, and finds the one to resume from.
  /// `stopSignal` may be null. All but the options must outlive the run.
  Run(Job &job, Communicator *communicator, const checkpoint::Options &options,
      status::Monitor &monitor, const checkpoint::StopSignal *stopSignal);

  /// A run that resumes needs no first values for its states.
  bool resumes() const { return checkpointer && checkpointer->resumes(); }
  /// Checks the inputs against the checkpoint, and restores the states.
  void prepare();
  void start();

  bool canStep() const { return state == State::Stepping; }
  /// Takes one step, saves if that is due, and returns whether another step
  /// follows. The time of the step, without the save, is added to `times`.
  bool step(bool stopRequested, StepTimes *times = nullptr);
  /// Waits for the last save. Returns why it failed, if it did.
  std::optional<std::string> finish();

  /// Returns whether the other processes may be waiting for this one's messages
  /// and not for a call of the run. If so, abandon the job before the run.
  bool othersAwaitMessages() const {
    return canStep() || (state == State::Created && !checkpointer);
  }
  /// A process that cannot go on calls this in place of its next call. The
  /// others get an Error with `reason` instead of waiting for it.
  void abandon(const std::string &reason);

  /// A run that neither saves nor resumes has no summary.
  std::optional<checkpoint::Summary> summary() const;

private:
  enum class State : uint8_t { Created, Stepping, NotStepping };

  Job &job;
  int64_t lastStep;
  status::Monitor &monitor;
  const checkpoint::StopSignal *stopSignal;
  std::optional<checkpoint::Checkpointer> checkpointer;
  State state = State::Created;
};

} // namespace dagplan::runtime
