#include "RunStatus.h"

namespace dagplan::capi {

RunStatus::RunStatus(const DagplanJob &job, runtime::Communicator *peers,
                     const std::filesystem::path &folder, int64_t steps)
    : job(*job.job) {
  if (folder.empty())
    return;
  monitor.emplace(
      status::MonitorOptions{folder, steps, job.options.job.stallSeconds},
      peers, job.job->worldSize());
  monitor->observe(job.job->ranks());
}

RunStatus::~RunStatus() { fail("the run was dropped before its end"); }

void RunStatus::setPhase(status::Phase phase) {
  if (monitor)
    monitor->setPhase(phase, job.stepsDone());
}

void RunStatus::finish() {
  if (monitor)
    monitor->finishAlone();
  close();
}

void RunStatus::fail(std::string_view reason) {
  if (monitor)
    monitor->fail(reason);
  close();
}

void RunStatus::rethrow() try {
  if (monitor)
    monitor->rethrow();
  throw;
} catch (...) {
  close();
  throw;
}

void RunStatus::close() {
  if (!monitor)
    return;
  for (runtime::Rank *rank : job.ranks())
    rank->observer = nullptr;
  monitor.reset();
}

} // namespace dagplan::capi
