// Wraps the runtime's run loop in what a command adds: starting MPI, files of
// inputs and outputs, a progress bar, and ending all processes on an error.

#include "RunCommand.h"

#include "ArrayFiles.h"
#include "GraphDiagnoser.h"
#include "ProgressBar.h"
#include "RunReport.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Runtime/Core/StartUp.h"
#include "dagplan/Runtime/Run/Run.h"
#include "dagplan/Runtime/Status/RunFolder.h"
#include "dagplan/Runtime/Transport/Launcher.h"

#include <csignal>
#include <cstdio>
#include <iostream>

namespace fs = std::filesystem;

namespace dagplan {
namespace {

/// All processes have met this error at the same point, so they can exit in
/// good order. If all aborted, the launcher's exit status would be a race.
class SharedError : public Error {
public:
  using Error::Error;
};

/// Does one process's part of the command.
class RunCommand {
public:
  RunCommand(RunOptions given, runtime::Communicator *communicator)
      : options(std::move(given)), communicator(communicator) {
    options.job.communicator = communicator;
    options.run.log = [](const std::string &line) { std::cerr << line + "\n"; };
  }

  void execute(const GraphPlanner &planner,
               const checkpoint::StopSignal *stopSignal) try {
    load(planner);
    prepare(stopSignal);
    // The barrier keeps one rank's loading out of another's first step time.
    monitor.announce("to start", /*awaitsPeers=*/true);
    processes.barrier();
    run->start();
    runtime::StepTimes times(options.run.steps);
    takeSteps(times);
    std::optional<std::string> saveError = run->finish();
    checkpoint::Summary saves = run->summary().value_or(checkpoint::Summary());
    writeOutputs(/*hasOutputs=*/!saves.stopped && !options.outputs.empty());
    if (saveError)
      throw SharedError(*saveError);
    progress.close();
    monitor.finish();
    printRunReport({job->stepsDone() - saves.resumedFrom, job->threads(),
                    job->worldSize(), times.summarize(), options.job.profile,
                    run->summary()},
                   *job, processes, options.json);
  } catch (...) {
    progress.close();
    if (!monitor.isActive() && !communicator)
      startMonitor(/*ranks=*/1);
    monitor.rethrow();
  }

private:
  void startMonitor(int64_t ranks) {
    // All processes must decide alike, and only some may have a terminal.
    if (options.statusDir.empty() && std::isinf(options.job.stallSeconds) &&
        (communicator || !ProgressBar::isOnTerminal()))
      return;
    auto show = [this](const auto &snapshot) { progress.show(snapshot); };
    auto exitOnStall = [this](const std::string &report) {
      progress.close();
      status::exitWithReport(options.job.stallSeconds, report);
    };
    monitor.start({options.statusDir, options.run.steps,
                   options.job.stallSeconds, show,
                   ProgressBar::isOnTerminal() ? 0.1 : 1, exitOnStall},
                  communicator, ranks);
  }

  void load(const GraphPlanner &planner) {
    // A lone process learns the number of its ranks only from the plan.
    if (communicator)
      startMonitor(communicator->size());
    else if (!options.statusDir.empty())
      status::RunFolder::clear(options.statusDir);
    monitor.announce("loading the plan");
    loadJob(planner);
    if (!communicator)
      startMonitor(job->worldSize());
    monitor.observe(job->ranks());
  }

  void loadJob(const GraphPlanner &planner) {
    std::vector<fs::path> folders(options.paths.begin(), options.paths.end());
    bool checks = options.job.check != runtime::CheckMode::None;
    int cores = communicator ? runtime::shareOfCores(*communicator) : 0;
    std::optional<TemporaryFolder> temporary;
    if (planner.plan && !format::isPlanFolder(folders.front())) {
      folders = {temporary.emplace().path() / "plan"};
      create_directory(folders.front());
      graphFiles =
          planner.plan(options.paths, folders.front(), checks,
                       options.job.threads > 0 ? options.job.threads : cores);
    } else if (!options.planningOption.empty()) {
      fail(options.planningOption, " applies to a graph, and ",
           options.paths.front(), " is a plan already");
    }
    job = std::make_unique<runtime::Job>(folders, options.job);
    if (checks)
      job->setDiagnoser(makeDiagnoser(*job, folders, planner, monitor));
  }

  void prepare(const checkpoint::StopSignal *stopSignal) {
    monitor.announce("reading inputs");
    if (!options.outputs.empty())
      checkOutputPath(*job, options.outputs, options.inputs, graphFiles);
    expectSharedErrors([&] {
      run.emplace(*job, communicator, options.run, monitor, stopSignal);
    });
    try {
      readInputs(*job, options.inputs, options.run.steps,
                 /*needsStates=*/!run->resumes());
    } catch (const Error &error) {
      fail(run->resumes() ? "input_mismatch: " : "", error.what());
    }
    expectSharedErrors([&] { run->prepare(); });
  }

  void takeSteps(runtime::StepTimes &times) try {
    while (run->step(/*stopRequested=*/false, &times)) {
    }
  } catch (const runtime::NotFiniteError &error) {
    if (error.isCollective)
      throw SharedError(error.what());
    throw;
  }

  /// Runs an action that throws in all processes or in none, unless MPI itself
  /// has failed. In that case the barrier fails too, and the job is aborted.
  void expectSharedErrors(auto action) {
    try {
      action();
    } catch (const TimeoutError &) {
      throw;
    } catch (const Error &error) {
      processes.barrier();
      throw SharedError(error.what());
    }
  }

  /// No rank publishes its outputs until all ranks have written theirs.
  void writeOutputs(bool hasOutputs) {
    monitor.setPhase(status::Phase::Stopping, job->stepsDone());
    monitor.announce("writing outputs");
    std::deque<StagedFile> files;
    if (hasOutputs)
      stageOutputs(*job, options.outputs, files);
    monitor.announce("to finish", /*awaitsPeers=*/true);
    if (communicator)
      communicator->waitUntilAllFinish();
    publishOutputs(files);
  }

  RunOptions options;
  runtime::Communicator *communicator;
  runtime::ProcessGroup processes{communicator};
  ProgressBar progress{/*plainLines=*/!options.statusDir.empty()};
  status::Monitor monitor;
  std::vector<fs::path> graphFiles;
  std::unique_ptr<runtime::Job> job;
  std::optional<runtime::Run> run;
};

/// Returns null for a lone process, which needs no MPI on the machine.
std::unique_ptr<runtime::Communicator>
startMpiIfLaunched(const RunOptions &options) {
  if (options.mpi == "none" ||
      (options.mpi == "auto" && !runtime::findLauncher()))
    return nullptr;
  // MPICH installs a handler of its own for SIGUSR1, with which the run would
  // not stop.
  struct sigaction stopAction{};
  sigaction(SIGUSR1, nullptr, &stopAction);
  std::unique_ptr<runtime::Communicator> communicator =
      runtime::startMpi(options.mpi, options.job.stallSeconds);
  if (!options.run.folder.empty())
    sigaction(SIGUSR1, &stopAction, nullptr);
  return communicator;
}

} // namespace

void runPlan(const RunOptions &options, const GraphPlanner &planner) {
  // The handler is installed before MPI starts and is never removed, so that an
  // early or late SIGUSR1 does not kill the run.
  static const checkpoint::StopSignal *stopSignal =
      options.run.folder.empty() ? nullptr : new checkpoint::StopSignal;
  std::unique_ptr<runtime::Communicator> communicator =
      startMpiIfLaunched(options);
  // The job outlives the abort, because peers may still be reading its memory.
  RunCommand command(options, communicator.get());
  try {
    command.execute(planner, stopSignal);
  } catch (const SharedError &) {
    if (!communicator || communicator->rank() == 0)
      reportCurrentException();
    throw ReportedFailure();
  } catch (...) {
    if (communicator)
      communicator->abort(reportCurrentException());
    throw;
  }
}

} // namespace dagplan
