#include "RunWatch.h"

#include "dagplan/Format/RankMap/Wire.h"
#include "dagplan/Runtime/Status/Folder.h"
#include "dagplan/Support/StagedOutput.h"

#include <cstdio>

namespace dagplan {

RunWatch::RunWatch(const RunOptions &options, runtime::Communicator *peers)
    : options(options), peers(peers), progress(!options.statusDir.empty()) {}

void RunWatch::startMonitor(int64_t ranks) {
  // All processes must decide alike, and only some may have a terminal.
  if (options.statusDir.empty() && std::isinf(options.job.stallSeconds) &&
      (peers || !ProgressBar::isOnTerminal()))
    return;
  auto giveUp = [this](const std::string &report) {
    progress.close();
    std::fprintf(stderr, "error: timed out: no progress for %s s\n%s\n",
                 wire::print(options.job.stallSeconds).c_str(), report.c_str());
    abandonTemporaryFolders();
    std::_Exit(3);
  };
  monitor.emplace(
      status::MonitorOptions{
          options.statusDir, options.steps, options.job.stallSeconds,
          [this](const status::Snapshot &snapshot) { progress.show(snapshot); },
          ProgressBar::isOnTerminal() ? 0.1 : 1, giveUp},
      peers, ranks);
}

void RunWatch::start() {
  // A lone process learns the number of its ranks from the plan.
  if (peers)
    startMonitor(peers->size());
  else if (!options.statusDir.empty())
    status::RunFolder::clear(options.statusDir);
  announce("loading the plan");
}

void RunWatch::observe(const runtime::Job &job) {
  if (!peers)
    startMonitor(job.worldSize());
  if (monitor)
    monitor->observe(job.ranks());
}

void RunWatch::finish() {
  progress.close();
  if (monitor)
    monitor->finish();
}

void RunWatch::announce(std::string_view what, bool awaitsPeers) {
  if (monitor)
    monitor->announce(what, awaitsPeers);
}

void RunWatch::setPhase(status::Phase phase, const runtime::Job &job) {
  if (monitor)
    monitor->setPhase(phase, job.stepsDone());
}

void RunWatch::rethrow() {
  progress.close();
  if (!monitor && !peers)
    startMonitor(1);
  if (!monitor)
    throw;
  monitor->rethrow();
}

} // namespace dagplan
