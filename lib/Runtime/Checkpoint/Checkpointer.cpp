#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

#include "Agreement.h"
#include "FirstValues.h"
#include "Resume.h"
#include "Saver.h"
#include "Schedule.h"
#include "dagplan/Support/Fail.h"

#include <cassert>
#include <sstream>
#include <utility>

namespace fs = std::filesystem;

namespace dagplan::checkpoint {
namespace {

std::string describeLimit(const format::StepLimit &limit) {
  return concat("at least ", limit.min, " and a multiple of ", limit.multiple);
}

} // namespace

void requireStepsLeft(const runtime::Job &job, int64_t lastStep) {
  if (job.stepsDone() >= lastStep)
    fail("illegal_step: the run ends at step ", lastStep, ", and ",
         job.stepsDone(), " are done");
}

class Checkpointer::Run {
public:
  Run(runtime::Job &job, runtime::Communicator *communicator, Options given)
      : job(job), processes(job, communicator), options(std::move(given)) {
    assert(options.hasCheckpoints() && "the run neither saves nor resumes");
    assert(
        (options.folder.empty() || (options.every > 0 && options.keep > 0)) &&
        "the command line and the C API refuse other counts");
    if (options.resume && !options.resumeFrom.empty())
      fail("invalid_option: a run resumes from its own folder or from another "
           "checkpoint, not both");
    if (!processes.isRoot())
      options.tell = Options().tell;
    processes.enterPhase("start");
    agreed = agreeOnLayout(processes, job);
    checkSteps();
    if (std::vector<fs::path> found = findCheckpoints(); !found.empty()) {
      Resumption &from =
          resumption.emplace(processes, agreed.ranks, job.worldSize(), options);
      from.choose(found);
      checkSplit(from.manifest());
    } else {
      requireStepsLeft(job, options.steps);
    }
    processes.enterPhase("");
  }

  bool resumes() const { return resumption.has_value(); }

  void start() {
    leave(Stage::Opened);
    processes.enterPhase(resumption ? "resume" : "start");
    int64_t step = resumption ? resumption->manifest().step : job.stepsDone();
    processes.runOnAll([&] {
      for (const LocalRank &local : agreed.ranks) {
        inputs.emplace_back(*local.rank, local.layout.inputs, step,
                            options.steps);
        if (!resumption)
          inputs.back().firstValues = hashFirstValues(local, step);
      }
    });
    Manifest manifest{.every = options.every,
                      .schema = agreed.layout.schemaFingerprint,
                      .graphHash = agreed.graphHash,
                      .planHash = agreed.planHash,
                      .release = DAGPLAN_RELEASE,
                      .whole = agreed.layout.whole,
                      .sameSplit = agreed.layout.sameSplit};
    if (resumption) {
      resumption->checkInputs(inputs, agreed.layout.whole);
      resumption->restore(job);
      resumption->announce(manifest, options.resume ? folder.get() : nullptr);
      summary.resumedFrom = step;
    }
    if (!options.folder.empty())
      startSaving(std::move(manifest), step);
    processes.enterPhase("");
    stage = Stage::Stepping;
  }

  bool afterStep(bool stopRequested) {
    leave(Stage::Stepping);
    int64_t step = job.stepsDone();
    if (saver)
      saveIfDue(step, stopRequested);
    bool goesOn = step < options.steps && !summary.stopped;
    stage = goesOn ? Stage::Stepping : Stage::Stepped;
    return goesOn;
  }

  void abandon(const std::string &reason) {
    Stage was = std::exchange(stage, Stage::Over);
    if (was == Stage::Opened) {
      processes.shareFailure(reason);
    } else if (was == Stage::Stepping && saver) {
      Schedule::reportFailure(processes);
      endTogether(reason);
    } else if (was == Stage::Stepped && saver) {
      saver->finish();
    }
  }

  std::optional<std::string> finish() {
    leave(Stage::Stepped);
    if (!saver)
      return std::nullopt;
    saver->finish();
    if (summary.stopped && !saver->lastFault())
      options.tell(concat("stopped after step ", job.stepsDone(), " of ",
                          options.steps, "; resume to go on"));
    return saver->lastFault();
  }

  Summary summary;

private:
  /// Each has a first collective call of its own, which `abandon` must match.
  enum class Stage : uint8_t { Opened, Stepping, Stepped, Over };

  /// The run stays over if the call that leaves a stage throws.
  void leave(Stage expected) {
    if (stage != expected)
      fail("the run has not started, or is not at the step for this call");
    stage = Stage::Over;
  }

  void saveIfDue(int64_t step, bool stopRequested) {
    for (GuardedInputs &own : inputs)
      own.advanceTo(step);
    Schedule::Meeting meeting = schedule->meet(processes, step, stopRequested);
    if (meeting == Schedule::Meeting::PeerFailed)
      fail(endTogether(""));
    if (step == schedule->nextCapture()) {
      pause([&] { saver->begin(step, inputs); });
      schedule->captured(step);
      summary.stopped = schedule->isStopping() && step < options.steps;
    } else if (meeting == Schedule::Meeting::AllWell && !saver->isIdle()) {
      pause([&] { saver->poll(); });
    }
  }

  /// Completes any save that is under way, and returns the first reason.
  std::string endTogether(const std::string &reason) {
    saver->finish();
    return processes.shareFailure(reason).value_or("");
  }

  void checkSteps() const {
    const format::StepLimit &before = agreed.layout.steps.before;
    if (!options.folder.empty() && options.every < format::shortestFit(before))
      fail("illegal_step: checkpoints cannot be ", options.every,
           " steps apart; the contracts ask for ", describeLimit(before));
    processes.runOnAll([&] {
      for (const LocalRank &local : agreed.ranks)
        for (const format::StateLayout &state : local.layout.states)
          format::savedPart(state, options.steps);
    });
  }

  void checkSplit(const Manifest &saved) const {
    const format::StepLimit &after = agreed.layout.steps.after;
    if (!format::fits(after, options.steps - saved.step))
      fail("illegal_step: ", options.steps - saved.step,
           " steps would follow the checkpoint of step ", saved.step,
           "; the contracts ask for ", describeLimit(after));
    if ((agreed.layout.sameSplit || saved.sameSplit) &&
        saved.every != options.every)
      fail("split_mismatch: checkpoint-every is ", options.every, ", and was ",
           saved.every, "; a kernel's numerics are same_split");
  }

  /// Locks the folder, and lists what may be resumed from, oldest first.
  std::vector<fs::path> findCheckpoints() {
    std::istringstream list(processes.runOnRoot([&] {
      std::vector<fs::path> found;
      if (!options.resumeFrom.empty())
        found = checkpointsAt(options.resumeFrom);
      if (!options.folder.empty())
        openFolder(found);
      std::string text;
      for (const fs::path &path : found)
        text += path.string() + '\0';
      return text;
    }));
    std::vector<fs::path> found;
    for (std::string path; std::getline(list, path, '\0');)
      found.emplace_back(path);
    return found;
  }

  void openFolder(std::vector<fs::path> &found) {
    folder = std::make_unique<Folder>(options.folder);
    for (const auto &[step, path] : listCheckpoints(options.folder)) {
      if (!options.resume)
        fail("dir_in_use: ", options.folder.string(),
             " holds checkpoints; resume them, or name another folder");
      found.push_back(path);
    }
    folder->removeLeftovers();
  }

  void startSaving(Manifest manifest, int64_t step) {
    schedule = std::make_unique<Schedule>(agreed.layout, options.every, step,
                                          options.steps);
    if (!schedule->nextCapture())
      options.tell("warning: the contracts allow no checkpoint in this run");
    saver = std::make_unique<Saver>(processes, agreed.ranks, folder.get(),
                                    options, std::move(manifest),
                                    std::max<int64_t>(step, 1), summary);
    // Else a branch that is killed early would be resumed from step 0.
    if (!options.resumeFrom.empty()) {
      saver->begin(step, inputs);
      saver->finish();
    }
  }

  void pause(auto action) {
    auto start = std::chrono::steady_clock::now();
    action();
    summary.pauseSeconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
            .count();
  }

  runtime::Job &job;
  ObservedProcesses processes;
  Options options;
  Stage stage = Stage::Opened;
  Agreement agreed;
  std::unique_ptr<Folder> folder;
  std::optional<Resumption> resumption;
  std::vector<GuardedInputs> inputs;
  std::unique_ptr<Schedule> schedule;
  std::unique_ptr<Saver> saver;
};

Checkpointer::Checkpointer(runtime::Job &job,
                           runtime::Communicator *communicator, Options options)
    : run(std::make_unique<Run>(job, communicator, std::move(options))) {}
Checkpointer::~Checkpointer() = default;

bool Checkpointer::resumes() const { return run->resumes(); }
void Checkpointer::start() { run->start(); }
bool Checkpointer::afterStep(bool stopRequested) {
  return run->afterStep(stopRequested);
}
std::optional<std::string> Checkpointer::finish() { return run->finish(); }
void Checkpointer::abandon(const std::string &reason) {
  run->abandon(concat("another rank failed: ", reason));
}
const Summary &Checkpointer::summary() const { return run->summary; }

} // namespace dagplan::checkpoint
