#include "Run.h"

#include "ArrayFiles.h"
#include "CheckpointedRun.h"
#include "RunReport.h"
#include "RunWatch.h"
#include "dagplan/Format/PlanFolder.h"
#include "dagplan/Runtime/Transport/Launcher.h"
#include "dagplan/Support/Fail.h"

#include <array>
#include <iostream>
#include <map>

namespace fs = std::filesystem;

namespace dagplan {
namespace {

/// One process's part in a run.
class Run {
public:
  Run(RunOptions options, runtime::Communicator *peers)
      : options(std::move(options)), peers(peers), watch(this->options, peers) {
    this->options.job.communicator = peers;
  }

  void execute(const GraphPlanner &planner) try {
    watch.start();
    load(planner);
    watch.observe(*job);
    watch.announce("reading inputs");
    if (!options.outputs.empty())
      checkOutputPath(*job, options.outputs, options.inputs, graphFiles);
    checkpoints.prepare(*job, peers);
    watch.announce("to start", /*awaitsPeers=*/true);
    startTogether();
    watch.setPhase(status::Phase::Running, *job);
    StepTimes::Summary times = runSteps();
    std::optional<std::string> unsaved = checkpoints.finish();
    watch.setPhase(status::Phase::Stopping, *job);
    watch.announce("writing outputs");
    std::deque<StagedFile> files;
    if (!options.outputs.empty() && !checkpoints.hasStopped())
      stageOutputs(*job, options.outputs, files);
    watch.announce("to finish", /*awaitsPeers=*/true);
    if (peers)
      peers->waitUntilAllFinish();
    publishOutputs(files);
    if (unsaved)
      throw SharedError(*unsaved);
    watch.finish();
    report(times);
  } catch (...) {
    watch.rethrow();
  }

private:
  bool isFirstProcess() const { return !peers || peers->rank() == 0; }

  /// So that no rank's loading counts as part of another's first step.
  void startTogether() const {
    std::array<uint64_t, 1> token{};
    if (peers)
      peers->sum(token);
  }

  void load(const GraphPlanner &planner) {
    std::vector<fs::path> folders(options.paths.begin(), options.paths.end());
    std::optional<TemporaryFolder> temporary;
    if (planner.plan && !format::isPlanFolder(folders.front())) {
      folders = {temporary.emplace().path() / "plan"};
      create_directory(folders.front());
      graphFiles = planner.plan(options.paths, folders.front());
    } else if (!options.planningOption.empty()) {
      fail(options.planningOption, " applies to a graph, and ",
           options.paths.front(), " is a plan already");
    }
    job = std::make_unique<runtime::Job>(folders, options.job);
  }

  StepTimes::Summary runSteps() {
    using Clock = std::chrono::steady_clock;
    StepTimes times(options.steps);
    do {
      auto start = Clock::now();
      job->step();
      auto end = Clock::now();
      times.add(std::chrono::duration<double>(end - start).count());
    } while (checkpoints.afterStep(*job));
    return times.summarize();
  }

  /// On the first process, the `own` values of all processes in order.
  template <typename T>
  std::vector<T> gather(std::vector<T> own) const {
    if (!peers)
      return own;
    std::vector<T> all;
    for (const std::string &bytes :
         peers->gather({reinterpret_cast<const char *>(own.data()), sizeof(T)}))
      bytes.copy(reinterpret_cast<char *>(&all.emplace_back()), sizeof(T));
    return all;
  }

  /// Each figure is that of the process where it is highest.
  StepTimes::Summary slowest(StepTimes::Summary times) const {
    for (StepTimes::Summary other : gather(std::vector{times}))
      times = {std::max(times.min, other.min),
               std::max(times.median, other.median),
               std::max(times.max, other.max)};
    return times;
  }

  void report(StepTimes::Summary times) const {
    const ReportFormat &format = options.json ? jsonReport : textReport;
    RunReport run{job->stepsDone() - checkpoints.restoredSteps(),
                  job->threads(), job->worldSize(), slowest(times),
                  options.job.profile};
    run.checkpoints = checkpoints.summary();
    std::vector<std::string> pieces;
    // Ranks that run on the same GPUs, or on none, have the same peaks.
    std::map<std::vector<runtime::GpuInfo>, runtime::Peaks> peaks;
    for (const runtime::Rank *rank : job->ranks()) {
      RankRunReport piece{rank->plan().rank, rank->traffic(), rank->gpus()};
      if (options.job.profile) {
        if (!peaks.contains(piece.gpus))
          peaks[piece.gpus] = rank->measurePeaks();
        piece.peaks = peaks[piece.gpus];
        piece.actions = rank->profile();
      }
      run.traffic.push_back(piece.traffic);
      run.devices.push_back(describeDevices(piece));
      pieces.push_back(format.formatRank(run, piece));
    }
    run.traffic = gather(std::move(run.traffic));
    if (peers) {
      run.devices = peers->gather(run.devices.front());
      pieces = peers->gather(pieces.front());
    }
    if (isFirstProcess())
      std::cout << format.join(run, pieces) << std::flush;
  }

  RunOptions options;
  runtime::Communicator *peers;
  RunWatch watch;
  std::vector<fs::path> graphFiles;
  std::unique_ptr<runtime::Job> job;
  CheckpointedRun checkpoints{options};
};

/// Nothing for a lone process, which needs no MPI on the machine.
std::unique_ptr<runtime::Communicator> joinPeers(const RunOptions &options) {
  std::optional<runtime::Launcher> launcher = runtime::findLauncher();
  if (options.mpi == "none" || (options.mpi == "auto" && !launcher))
    return nullptr;
  std::string mpi = options.mpi == "auto" ? launcher->mpi : options.mpi;
  if (mpi.empty())
    fail("a launcher started this process (", launcher->evidence,
         "), and does not tell which MPI it serves; give --mpi openmpi or "
         "--mpi mpich, or --mpi none to run the whole job in this process");
  std::unique_ptr<runtime::Communicator> peers =
      runtime::startMpi(mpi, options.job.stallSeconds);
  // An MPI that cannot reach the launcher makes each process a job of its own.
  if (launcher && launcher->startedSeveral && peers->size() == 1)
    fail("a launcher started this process as one of several (",
         launcher->evidence, "), but ", mpi,
         " finds no others; name the launcher's MPI with --mpi");
  return peers;
}

} // namespace

void runPlan(const RunOptions &options, const GraphPlanner &planner) {
  listenForStop(options);
  std::unique_ptr<runtime::Communicator> peers = joinPeers(options);
  // It outlives the handler, because peers may still be reading its memory.
  Run run(options, peers.get());
  try {
    run.execute(planner);
  } catch (const SharedError &) {
    if (!peers || peers->rank() == 0)
      reportCurrentException();
    throw ReportedFailure();
  } catch (...) {
    if (peers)
      peers->abort(reportCurrentException());
    throw;
  }
}

} // namespace dagplan
