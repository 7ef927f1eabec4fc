// Puts a job's steps, its checkpoints and its status in their order.

#include "dagplan/Runtime/Run/Run.h"

#include "dagplan/Support/Clock.h"
#include "dagplan/Support/Fail.h"

#include <cassert>

namespace dagplan::runtime {

Run::Run(Job &job, Communicator *communicator,
         const checkpoint::Options &options, status::Monitor &monitor,
         const checkpoint::StopSignal *stopSignal)
    : job(job), lastStep(options.steps), monitor(monitor),
      stopSignal(stopSignal) {
  if (options.hasCheckpoints())
    checkpointer.emplace(job, communicator, options);
  else
    checkpoint::requireStepsLeft(job, lastStep);
}

void Run::prepare() {
  if (state != State::Created)
    fail("the run has started already");
  state = State::NotStepping;
  if (checkpointer)
    checkpointer->start();
}

void Run::start() {
  assert(state == State::NotStepping && "the run must be prepared first");
  monitor.setPhase(status::Phase::Running, job.stepsDone());
  state = State::Stepping;
}

bool Run::step(bool stopRequested, StepTimes *times) {
  assert(canStep() && "the run has not started, or has ended");
  Clock::time_point start = times ? Clock::now() : Clock::time_point();
  job.step();
  if (times)
    times->add(secondsSince(start));
  // The checkpointer fails in all processes, so nobody waits for messages then.
  state = State::NotStepping;
  stopRequested |= stopSignal && stopSignal->wasRaised();
  if (checkpointer ? checkpointer->afterStep(stopRequested)
                   : job.stepsDone() < lastStep)
    state = State::Stepping;
  return canStep();
}

std::optional<std::string> Run::finish() {
  if (checkpointer)
    return checkpointer->finish();
  if (job.stepsDone() < lastStep)
    fail("the run has not done all its steps");
  return std::nullopt;
}

void Run::abandon(const std::string &reason) {
  state = State::NotStepping;
  if (checkpointer)
    checkpointer->abandon(reason);
}

std::optional<checkpoint::Summary> Run::summary() const {
  return checkpointer ? std::optional(checkpointer->summary()) : std::nullopt;
}

} // namespace dagplan::runtime
