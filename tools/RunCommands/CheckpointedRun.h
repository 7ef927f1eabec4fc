#pragma once

#include "Run.h"

namespace dagplan {

/// From the first call on, SIGUSR1 asks a run that saves to stop. Null for
/// other runs.
const checkpoint::StopSignal *listenForStop(const RunOptions &options);

/// What the checkpoint flags add to `run`. Without them it only reads inputs.
class CheckpointedRun {
public:
  explicit CheckpointedRun(const RunOptions &options)
      : options(options), stop(listenForStop(options)) {}

  /// Reads the inputs, and restores the states if the run resumes.
  void prepare(runtime::Job &job, runtime::Communicator *peers);
  /// Whether the run goes on.
  bool afterStep(const runtime::Job &job) {
    return checkpointer ? checkpointer->afterStep(stop && stop->wasRaised())
                        : job.stepsDone() < options.steps;
  }
  /// Returns why the last save failed, if it did.
  std::optional<std::string> finish() {
    return checkpointer ? checkpointer->finish() : std::nullopt;
  }

  std::optional<checkpoint::Summary> summary() const;
  int64_t restoredSteps() const {
    return checkpointer ? checkpointer->summary().resumedFrom : 0;
  }
  bool hasStopped() const {
    return checkpointer && checkpointer->summary().stopped;
  }

private:
  const RunOptions &options;
  const checkpoint::StopSignal *stop;
  std::unique_ptr<checkpoint::Checkpointer> checkpointer;
};

} // namespace dagplan
