// Takes a run through the stages of checkpointing: open, restore, save after
// steps, and finish.

#include "dagplan/Runtime/Checkpoint/Checkpointer.h"

#include "Distributions.h"
#include "GlobalRows.h"
#include "PlanArrays.h"
#include "Resumption.h"
#include "SaveSchedule.h"
#include "Saver.h"
#include "SharedLayout.h"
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

void requireStepBefore(int64_t stepsDone, int64_t lastStep) {
  if (stepsDone >= lastStep)
    fail("illegal_step: the run ends at step ", lastStep, ", and ", stepsDone,
         " are done");
}

} // namespace

void requireStepsLeft(const runtime::Job &job, int64_t lastStep) {
  requireStepBefore(job.stepsDone(), lastStep);
}

class Checkpointer::Impl {
public:
  Impl(JobArrays &job, runtime::Communicator *communicator, Options given)
      : job(job), processes(job, communicator), options(std::move(given)) {
    assert(options.hasCheckpoints() && "the run neither saves nor resumes");
    assert(
        (options.folder.empty() || (options.every > 0 && options.keep > 0)) &&
        "the command line and the C API refuse other counts");
    if (!processes.isRoot())
      options.log = Options().log;
    processes.enterPhase("start");
    requireSameOptions();
    if (options.resume && !options.resumeFrom.empty())
      fail("invalid_option: a run resumes from its own folder or from another "
           "checkpoint, not both");
    shared = agreeOnLayout(processes, job);
    checkSteps();
    candidates = findCheckpoints();
    // Which bytes of a checkpoint must be sound depends on the ranks' rows.
    // They are inputs, so a job that has any chooses only when it starts.
    if (!resumes())
      requireStepBefore(job.stepsDone(), options.steps);
    else if (!shared.hasRows)
      chooseCheckpoint();
    processes.enterPhase("");
  }

  bool resumes() const { return !candidates.empty(); }

  void start() {
    leave(Stage::Opened);
    processes.enterPhase(resumes() ? "resume" : "start");
    if (shared.hasRows) {
      processes.runOnAll([&] {
        for (LocalRank &local : shared.ranks)
          local.rows = readRowNumbers(local);
      });
      if (resumes())
        chooseCheckpoint();
    }
    int64_t step = resumption ? resumption->manifest().step : job.stepsDone();
    processes.runOnAll([&] {
      for (const LocalRank &local : shared.ranks) {
        inputs.emplace_back(local, step, options.steps);
        inputs.back().firstValues =
            resumption ? hashGivenValues(local) : hashFirstValues(local, step);
      }
    });
    Catalog catalog = shared.isDistributed
                          ? checkDistributions(processes, shared.ranks, inputs)
                          : Catalog();
    Manifest manifest{.every = options.every,
                      .schema = shared.layout.schemaFingerprint,
                      .graphHash = shared.graphHash,
                      .planHash = shared.planHash,
                      .release = DAGPLAN_RELEASE,
                      .whole = shared.layout.whole,
                      .sameSplit = shared.layout.sameSplit};
    if (resumption) {
      resumption->checkInputs(inputs, catalog);
      resumption->restore();
      resumption->logResumption(manifest,
                                options.resume ? folder.get() : nullptr);
      resumption.reset();
      summary.resumedFrom = lastCapture = step;
    }
    if (!options.folder.empty())
      startSaving(std::move(manifest), step);
    processes.enterPhase("");
    stage = Stage::Stepping;
  }

  bool afterStep(bool stopRequested) {
    leave(Stage::Stepping);
    int64_t step = job.stepsDone();
    if (saver && synchronize(step, stopRequested))
      capture(step);
    bool continues = step < options.steps && !summary.stopped;
    stage = continues ? Stage::Stepping : Stage::StepsDone;
    return continues;
  }

  bool isSaveDue(bool stopRequested) {
    assert(options.steps == openEnded && "a plan's run calls afterStep");
    leave(Stage::Stepping);
    bool isDue = saver && synchronize(job.stepsDone(), stopRequested);
    stage = Stage::Stepping;
    return isDue;
  }

  void save() {
    assert(options.steps == openEnded && "contracts limit a plan's saves");
    leave(Stage::Stepping);
    int64_t step = job.stepsDone();
    if (saver && step == lastCapture)
      timeAsPause([&] { saver->finish(); });
    if (saver && (step > lastCapture || saver->lastFailure()))
      capture(step);
    stage = Stage::Stepping;
  }

  void abandon(const std::string &reason) {
    Stage was = std::exchange(stage, Stage::Ended);
    if (was == Stage::Opened) {
      processes.shareFailure(reason);
    } else if (was == Stage::Stepping && saver) {
      SaveSchedule::reportFailure(processes);
      finishAndShareFailure(reason);
    } else if (was == Stage::StepsDone && saver) {
      saver->finish();
    }
  }

  std::optional<std::string> finish() {
    bool isOpenEnded = options.steps == openEnded && stage == Stage::Stepping;
    leave(isOpenEnded ? Stage::Stepping : Stage::StepsDone);
    if (!saver)
      return std::nullopt;
    saver->finish();
    if (summary.stopped && !saver->lastFailure())
      options.log(concat("stopped after step ", job.stepsDone(),
                         isOpenEnded ? "" : concat(" of ", options.steps),
                         "; resume to go on"));
    return saver->lastFailure();
  }

  Summary summary;

private:
  /// The other processes make a different collective call next in each stage,
  /// and `abandon` must match it.
  enum class Stage : uint8_t { Opened, Stepping, StepsDone, Ended };

  /// The stage stays Ended unless the caller succeeds and sets the next one.
  void leave(Stage expected) {
    if (stage != expected)
      fail("the run has not started, or is not at the step for this call");
    stage = Stage::Ended;
  }

  /// Processes that differ in these would make different collective calls.
  void requireSameOptions() const {
    std::string own = concat("starts at step ", job.stepsDone());
    if (options.steps != openEnded)
      own += concat(", ends at step ", options.steps);
    if (options.resume)
      own += ", resumes";
    if (!options.resumeFrom.empty())
      own += ", starts from another run";
    own += options.folder.empty()
               ? " and does not save"
               : concat(" and saves every ", options.every, " steps");
    std::string root = processes.broadcast(own);
    processes.runOnAll([&] {
      if (own != root)
        fail("ranks_differ: rank 0 ", root, ", but rank ", processes.position(),
             " ", own);
    });
  }

  void chooseCheckpoint() {
    Resumption &from = resumption.emplace(processes, job, shared, options);
    from.choose(candidates);
    checkSplit(from.manifest());
  }

  /// Returns whether a save is due. If none is, it advances the one under way.
  bool synchronize(int64_t step, bool stopRequested) {
    for (GuardedInputs &own : inputs)
      own.advanceTo(step);
    SaveSchedule::SyncResult synced =
        schedule->synchronize(processes, step, stopRequested);
    if (synced == SaveSchedule::SyncResult::PeerFailed)
      fail(finishAndShareFailure(""));
    if (std::optional<int64_t> next = schedule->nextCapture();
        next && step >= *next)
      return true;
    if (synced == SaveSchedule::SyncResult::Succeeded && !saver->isIdle())
      timeAsPause([&] { saver->poll(); });
    return false;
  }

  void capture(int64_t step) {
    timeAsPause([&] { saver->begin(step, inputs); });
    schedule->captured(step);
    lastCapture = step;
    summary.stopped = schedule->isStopping() && step < options.steps;
  }

  /// Completes any save that is under way, and returns the reason of the lowest
  /// rank that has failed.
  std::string finishAndShareFailure(const std::string &reason) {
    saver->finish();
    return processes.shareFailure(reason).value_or("");
  }

  void checkSteps() const {
    const format::StepLimit &before = shared.layout.steps.before;
    if (!options.folder.empty() && options.every < format::shortestFit(before))
      fail("illegal_step: checkpoints cannot be ", options.every,
           " steps apart; the contracts ask for ", describeLimit(before));
    processes.runOnAll([&] {
      for (const LocalRank &local : shared.ranks)
        for (const format::StateLayout &state : local.layout.states)
          format::savedPart(state, options.steps);
    });
  }

  void checkSplit(const Manifest &saved) const {
    const format::StepLimit &after = shared.layout.steps.after;
    if (!format::fits(after, options.steps - saved.step))
      fail("illegal_step: ", options.steps - saved.step,
           " steps would follow the checkpoint of step ", saved.step,
           "; the contracts ask for ", describeLimit(after));
    if ((shared.layout.sameSplit || saved.sameSplit) &&
        saved.every != options.every)
      fail("split_mismatch: checkpoint-every is ", options.every, ", and was ",
           saved.every, "; a kernel's numerics are same_split");
  }

  /// Locks the folder, and lists the checkpoints that may be resumed, oldest
  /// first.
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
    folder = std::make_unique<CheckpointFolder>(options.folder);
    for (const auto &[step, path] : listCheckpoints(options.folder)) {
      if (!options.resume)
        fail("dir_in_use: ", options.folder.string(),
             " holds checkpoints; resume them, or name another folder");
      found.push_back(path);
    }
    folder->removeLeftovers();
  }

  void startSaving(Manifest manifest, int64_t step) {
    schedule = std::make_unique<SaveSchedule>(shared.layout, options.every,
                                              step, options.steps);
    if (!schedule->nextCapture())
      options.log("warning: the contracts allow no checkpoint in this run");
    saver = std::make_unique<Saver>(processes, shared.ranks, folder.get(),
                                    options, std::move(manifest),
                                    std::max<int64_t>(step, 1), summary);
    // The restored states are saved in the new folder at once. Otherwise a run
    // that is killed before its first save would be resumed from step 0.
    if (!options.resumeFrom.empty()) {
      saver->begin(step, inputs);
      saver->finish();
    }
  }

  void timeAsPause(auto action) {
    Clock::time_point start = Clock::now();
    action();
    summary.pauseSeconds += secondsSince(start);
  }

  JobArrays &job;
  ObservedProcesses processes;
  Options options;
  Stage stage = Stage::Opened;
  SharedLayout shared;
  std::unique_ptr<CheckpointFolder> folder;
  std::vector<fs::path> candidates;
  std::optional<Resumption> resumption;
  int64_t lastCapture = 0;
  std::vector<GuardedInputs> inputs;
  std::unique_ptr<SaveSchedule> schedule;
  std::unique_ptr<Saver> saver;
};

Checkpointer::Checkpointer(runtime::Job &job,
                           runtime::Communicator *communicator, Options options)
    : ownArrays(arraysOf(job)),
      impl(std::make_unique<Impl>(*ownArrays, communicator,
                                  std::move(options))) {}
Checkpointer::Checkpointer(JobArrays &arrays,
                           runtime::Communicator *communicator, Options options)
    : impl(std::make_unique<Impl>(arrays, communicator, std::move(options))) {}
Checkpointer::~Checkpointer() = default;

bool Checkpointer::resumes() const { return impl->resumes(); }
void Checkpointer::start() { impl->start(); }
bool Checkpointer::afterStep(bool stopRequested) {
  return impl->afterStep(stopRequested);
}
bool Checkpointer::isSaveDue(bool stopRequested) {
  return impl->isSaveDue(stopRequested);
}
void Checkpointer::save() { impl->save(); }
std::optional<std::string> Checkpointer::finish() { return impl->finish(); }
void Checkpointer::abandon(const std::string &reason) {
  impl->abandon(concat("another rank failed: ", reason));
}
const Summary &Checkpointer::summary() const { return impl->summary; }

} // namespace dagplan::checkpoint
