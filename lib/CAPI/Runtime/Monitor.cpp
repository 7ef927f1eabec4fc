// Implements dagplan-c/Monitor.h on top of the status of a program.

#include "dagplan-c/Monitor.h"

#include "Handles.h"
#include "MonitorHandle.h"
#include "dagplan/Runtime/Transport/Launcher.h"

#include <utility>

using namespace dagplan;
using namespace dagplan::capi;

namespace {

status::ProgramMonitor &programOf(DagplanMonitor *monitor) {
  return *notNull(monitor, "monitor")->program;
}

} // namespace

bool dagplanIsLaunched() { return runtime::findLauncher().has_value(); }

DagplanStatus *dagplanMonitorCreate(const char *folder,
                                    DagplanCommunicator *communicator,
                                    double stallSeconds, bool exitsOnStall,
                                    DagplanMonitor **out) {
  return create(out, [&] {
    if (std::isnan(stallSeconds) || stallSeconds <= 0)
      throw InvalidArgument("the stall timeout must be positive");
    status::MonitorOptions options{.directory = folder ? folder : "",
                                   .stallSeconds = stallSeconds};
    if (exitsOnStall)
      options.exitOnStall = [=](const std::string &report) {
        status::exitWithReport(stallSeconds, report);
      };
    return std::make_unique<DagplanMonitor>(
        DagplanMonitor{std::make_shared<status::ProgramMonitor>(
            options, communicator ? communicator->peers.get() : nullptr)});
  });
}

void dagplanMonitorDestroy(DagplanMonitor *monitor) {
  // Jobs may keep the program's monitor alive, so it is ended here.
  if (monitor)
    dagplanStatusDestroy(
        dagplanMonitorFail(monitor, "the monitor was dropped before its end"));
  delete monitor;
}

DagplanStatus *dagplanMonitorFollow(DagplanMonitor *monitor, DagplanJob *job,
                                    const int64_t *ranks, size_t count) {
  return guarded([&] {
    if (notNull(job, "job")->ranks.size() != 1)
      throw InvalidArgument("a monitor follows one rank in each process");
    if (ranks && std::cmp_not_equal(count, job->job->worldSize()))
      throw InvalidArgument(
          concat("the job has ", job->job->worldSize(), " ranks, not ", count));
    runtime::Rank &rank = *job->ranks[0].rank;
    job->observer = programOf(monitor).follow(rank, {ranks, ranks ? count : 0});
    rank.observer = job->observer.get();
  });
}

DagplanStatus *dagplanMonitorReport(DagplanMonitor *monitor, const char *doing,
                                    const char *wait, bool isProgress) {
  return guarded([&] {
    programOf(monitor).report(notNull(doing, "doing"), wait ? wait : "",
                              isProgress);
  });
}

DagplanStatus *dagplanMonitorSetStep(DagplanMonitor *monitor, int64_t step) {
  return guarded([&] {
    if (step < 0)
      throw InvalidArgument(concat("a step cannot be negative, but is ", step));
    programOf(monitor).setStep(step);
  });
}

DagplanStatus *dagplanMonitorFinish(DagplanMonitor *monitor) {
  return guarded([&] { programOf(monitor).finish(); });
}

DagplanStatus *dagplanMonitorFail(DagplanMonitor *monitor, const char *reason) {
  return guarded([&] { programOf(monitor).fail(notNull(reason, "reason")); });
}

DagplanStatus *dagplanMonitorTimeOut(DagplanMonitor *monitor,
                                     const char **report) {
  return guarded([&] {
    notNull(report, "report");
    // A second call must not replace the text that the first has handed out.
    if (std::string text = programOf(monitor).timeOut(); !text.empty())
      monitor->report = std::move(text);
    *report = monitor->report.c_str();
  });
}
