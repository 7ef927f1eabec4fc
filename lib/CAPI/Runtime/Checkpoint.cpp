#include "dagplan-c/Checkpoint.h"

#include "RunStatus.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"
#include "dagplan/Runtime/Checkpoint/Stored.h"

#include <utility>

using namespace dagplan;
using namespace dagplan::capi;

struct DagplanRunOptions {
  checkpoint::Options run;
  std::filesystem::path statusFolder;
  bool stopsOnSignal = false;

  bool hasCheckpoints() const {
    return !run.folder.empty() || !run.resumeFrom.empty();
  }
};

struct DagplanRun {
  DagplanRun(DagplanJob &job, const DagplanRunOptions &options)
      : job(&job), steps(options.run.steps),
        peers(job.options.peers && (options.hasCheckpoints() ||
                                    !options.statusFolder.empty())
                  ? job.options.peers->duplicate(job.number)
                  : nullptr),
        status(job, peers.get(), options.statusFolder, steps) {}

  DagplanJob *job;
  int64_t steps;
  /// The run's own, since other threads may be using that of the job.
  std::unique_ptr<runtime::Communicator> peers;
  RunStatus status;
  std::optional<checkpoint::StopSignal> signal;
  /// Null in a run that neither saves nor resumes.
  std::unique_ptr<checkpoint::Checkpointer> checkpointer;
  bool hasBegun = false, takesStep = false;
  std::string report;
};

namespace {

const char *notEmpty(const char *path, std::string_view name) {
  if (*notNull(path, name) == 0)
    throw InvalidArgument(concat("the path '", name, "' is empty"));
  return path;
}

DagplanStatus *watched(DagplanRun *run, auto action) {
  return guarded([&] { notNull(run, "run")->status.watch(action); });
}

void openCheckpoints(DagplanRun &run, const DagplanRunOptions &options) {
  runtime::Job &job = *run.job->job;
  if (options.hasCheckpoints())
    run.checkpointer = std::make_unique<checkpoint::Checkpointer>(
        job, run.peers.get(), options.run);
  else if (job.stepsDone() >= run.steps)
    fail("illegal_step: the run ends at step ", run.steps, ", and ",
         job.stepsDone(), " are done");
}

/// Keeps the first failure, which says more than one of telling the others.
DagplanStatus *abandonAfter(DagplanStatus *failure, DagplanRun *run) {
  dagplanStatusDestroy(dagplanRunAbandon(run, dagplanStatusMessage(failure)));
  return failure;
}

} // namespace

DagplanStatus *dagplanRunOptionsCreate(int64_t steps, DagplanRunOptions **out) {
  return create(out, [&] {
    if (steps < 1)
      throw InvalidArgument(concat("steps must be at least 1, not ", steps));
    return std::make_unique<DagplanRunOptions>(DagplanRunOptions{{steps}});
  });
}

void dagplanRunOptionsDestroy(DagplanRunOptions *options) { delete options; }

DagplanStatus *dagplanRunOptionsSetFolder(DagplanRunOptions *options,
                                          const char *folder, int64_t every,
                                          int64_t keep, bool resume) {
  return guarded([&] {
    checkpoint::Options &run = notNull(options, "options")->run;
    if (every < 1 || keep < 1)
      throw InvalidArgument("the steps between checkpoints and the number to "
                            "keep must be at least 1");
    run.folder = notEmpty(folder, "folder");
    run.every = every;
    run.keep = keep;
    run.resume = resume;
  });
}

DagplanStatus *dagplanRunOptionsSetResumeFrom(DagplanRunOptions *options,
                                              const char *checkpoint) {
  return guarded([&] {
    notNull(options, "options")->run.resumeFrom =
        notEmpty(checkpoint, "checkpoint");
  });
}

DagplanStatus *dagplanRunOptionsSetStatusFolder(DagplanRunOptions *options,
                                                const char *folder) {
  return guarded([&] {
    notNull(options, "options")->statusFolder = notEmpty(folder, "folder");
  });
}

DagplanStatus *dagplanRunOptionsSetStopOnSignal(DagplanRunOptions *options,
                                                bool stops) {
  return guarded([&] { notNull(options, "options")->stopsOnSignal = stops; });
}

DagplanStatus *dagplanRunOptionsSetListener(DagplanRunOptions *options,
                                            DagplanTextCallback listener,
                                            void *context) {
  return guarded([&] {
    notNull(options, "options")->run.tell = [=](const std::string &line) {
      if (listener)
        listener(line.c_str(), context);
    };
  });
}

DagplanStatus *dagplanRunCreate(DagplanJob *job,
                                const DagplanRunOptions *options,
                                DagplanRun **out) {
  return create(out, [&] {
    auto run = std::make_unique<DagplanRun>(*notNull(job, "job"),
                                            *notNull(options, "options"));
    if (options->stopsOnSignal)
      run->signal.emplace();
    run->status.watch([&] { openCheckpoints(*run, *options); });
    return run;
  });
}

void dagplanRunDestroy(DagplanRun *run) { delete run; }

bool dagplanRunResumes(const DagplanRun *run) {
  return run && run->checkpointer && run->checkpointer->resumes();
}

DagplanStatus *dagplanRunStart(DagplanRun *run) {
  return watched(run, [&] {
    if (std::exchange(run->hasBegun, true))
      fail("the run has started already");
    if (run->checkpointer)
      run->checkpointer->start();
    run->status.setPhase(status::Phase::Running);
    run->takesStep = true;
  });
}

DagplanStatus *dagplanRunStep(DagplanRun *run, bool stop, bool *goesOn) {
  if (DagplanStatus *misuse = guarded([&] {
        *notNull(goesOn, "goesOn") = false;
        if (!std::exchange(notNull(run, "run")->takesStep, false))
          throw InvalidArgument("the run has not started, or has ended");
      }))
    return misuse;
  runtime::Job &job = *run->job->job;
  // Recorded before the others hear of it, while they are still where they
  // were.
  if (DagplanStatus *failure = watched(run, [&] { job.step(); })) {
    run->takesStep = true;
    return abandonAfter(failure, run);
  }
  return watched(run, [&] {
    stop |= run->signal && run->signal->wasRaised();
    *goesOn = run->takesStep = run->checkpointer
                                   ? run->checkpointer->afterStep(stop)
                                   : job.stepsDone() < run->steps;
  });
}

DagplanStatus *dagplanRunFinish(DagplanRun *run) {
  return watched(run, [&] {
    if (!run->checkpointer && run->job->job->stepsDone() < run->steps)
      fail("the run has not done all its steps");
    if (auto fault =
            run->checkpointer ? run->checkpointer->finish() : std::nullopt)
      throw Error(*fault);
    run->status.finish();
  });
}

DagplanStatus *dagplanRunAbandon(DagplanRun *run, const char *reason) {
  return guarded([&] {
    notNull(run, "run")->status.fail(notNull(reason, "reason"));
    bool neverBegan = !std::exchange(run->hasBegun, true);
    // The others may be waiting for a message, and not yet for a meeting.
    if (std::exchange(run->takesStep, false) ||
        (neverBegan && !run->checkpointer))
      dagplanStatusDestroy(dagplanJobAbandon(run->job, reason));
    if (run->checkpointer)
      run->checkpointer->abandon(reason);
  });
}

DagplanStatus *dagplanRunReport(DagplanRun *run, const char **json) {
  return guarded([&] {
    notNull(run, "run");
    run->report = printSummary(run->checkpointer ? run->checkpointer->summary()
                                                 : checkpoint::Summary());
    *notNull(json, "json") = run->report.c_str();
  });
}

DagplanStatus *dagplanCheckpointInspect(const char *path,
                                        DagplanTextCallback take,
                                        void *context) {
  return guarded([&] {
    notNull(take, "take")(
        checkpoint::inspectCheckpoints(notEmpty(path, "path")).c_str(),
        context);
  });
}

DagplanStatus *dagplanCheckpointVerify(const char *path) {
  return guarded([&] {
    checkpoint::verifyCheckpoints(notEmpty(path, "path"), [](const auto &) {});
  });
}

DagplanStatus *dagplanCheckpointExport(const char *path, const char *target) {
  return guarded([&] {
    checkpoint::exportStates(notEmpty(path, "path"),
                             notEmpty(target, "target"));
  });
}
