// Implements dagplan-c/Checkpoint.h on top of the runtime's run loop.

#include "dagplan-c/Checkpoint.h"

#include "Handles.h"
#include "RunOptions.h"
#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"
#include "dagplan/Runtime/Run/Run.h"

using namespace dagplan;
using namespace dagplan::capi;

struct DagplanRun {
  DagplanJob *job;
  /// The run has its own, because other threads may be using that of the job.
  std::unique_ptr<runtime::Communicator> communicator;
  status::Monitor monitor;
  std::optional<checkpoint::StopSignal> stopSignal;
  std::optional<runtime::Run> loop;
  std::string report;
};

namespace {

const char *notEmpty(const char *path, std::string_view name) {
  if (*notNull(path, name) == 0)
    throw InvalidArgument(concat("the path '", name, "' is empty"));
  return path;
}

/// Runs `action`, and records its failure in the run's status.
void monitored(DagplanRun *run, auto action) {
  try {
    action();
  } catch (...) {
    run->monitor.rethrow();
  }
}

DagplanStatus *guardedRun(DagplanRun *run, auto action) {
  return guarded([&] { monitored(notNull(run, "run"), action); });
}

std::unique_ptr<DagplanRun> createRun(DagplanJob &handle,
                                      const DagplanRunOptions &options) {
  runtime::Job &job = *handle.job;
  bool hasStatus = !options.statusFolder.empty();
  auto run = std::make_unique<DagplanRun>();
  run->job = &handle;
  if (handle.options.peers && (hasStatus || options.run.hasCheckpoints()))
    run->communicator = handle.options.peers->duplicate(handle.number);
  if (hasStatus)
    run->monitor.start({options.statusFolder, options.run.steps,
                        handle.options.job.stallSeconds},
                       run->communicator.get(), job.worldSize());
  run->monitor.observe(job.ranks());
  const checkpoint::StopSignal *stopSignal =
      options.stopsOnSignal ? &run->stopSignal.emplace() : nullptr;
  monitored(run.get(), [&] {
    run->loop.emplace(job, run->communicator.get(), options.run, run->monitor,
                      stopSignal);
  });
  return run;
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
    notNull(options, "options")->run.log = [=](const std::string &line) {
      if (listener)
        listener(line.c_str(), context);
    };
  });
}

DagplanStatus *dagplanRunCreate(DagplanJob *job,
                                const DagplanRunOptions *options,
                                DagplanRun **out) {
  return create(out, [&] {
    notNull(job, "job");
    return createRun(*job, *notNull(options, "options"));
  });
}

void dagplanRunDestroy(DagplanRun *run) { delete run; }

bool dagplanRunResumes(const DagplanRun *run) {
  return run && run->loop->resumes();
}

DagplanStatus *dagplanRunStart(DagplanRun *run) {
  return guardedRun(run, [&] {
    run->loop->prepare();
    run->loop->start();
  });
}

DagplanStatus *dagplanRunStep(DagplanRun *run, bool stop, bool *goesOn) {
  if (DagplanStatus *misuse = guarded([&] {
        *notNull(goesOn, "goesOn") = false;
        if (!notNull(run, "run")->loop->canStep())
          throw InvalidArgument("the run has not started, or has ended");
      }))
    return misuse;
  // The status records a failure before the other ranks hear of it, so that it
  // shows where they were at the time.
  DagplanStatus *failure =
      guardedRun(run, [&] { *goesOn = run->loop->step(stop); });
  // The first failure says more than any failure to tell the others about it.
  if (failure)
    dagplanStatusDestroy(dagplanRunAbandon(run, dagplanStatusMessage(failure)));
  return failure;
}

DagplanStatus *dagplanRunFinish(DagplanRun *run) {
  return guardedRun(run, [&] {
    if (std::optional<std::string> saveError = run->loop->finish())
      throw Error(*saveError);
    run->monitor.finish();
  });
}

DagplanStatus *dagplanRunAbandon(DagplanRun *run, const char *reason) {
  return guarded([&] {
    notNull(run, "run")->monitor.fail(notNull(reason, "reason"));
    if (run->loop->othersAwaitMessages())
      dagplanStatusDestroy(dagplanJobAbandon(run->job, reason));
    run->loop->abandon(reason);
  });
}

DagplanStatus *dagplanRunReport(DagplanRun *run, const char **json) {
  return guarded([&] {
    notNull(run, "run");
    run->report = toJson(run->loop->summary().value_or(checkpoint::Summary()));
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
