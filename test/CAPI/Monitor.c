// Follows a lone process with a monitor, which it ends in the way that its
// second argument names. The first names the folder to work in.

#include "dagplan-c/Monitor.h"

#include "Expect.h"
#include "dagplan-c/Planner.h"

#include <math.h>

#include <unistd.h>

static const char graph[] =
    "{\"format\": \"dagplan.graph\", \"version\": 1, \"nodes\": ["
    "{\"id\": \"y\", \"op\": \"map\", \"args\": [], \"shape\": [3],"
    " \"dtype\": \"float64\", \"expr\": 1.5}], \"outputs\": {\"y\": \"y\"}}";

static DagplanJob *load(const char *folder) {
  DagplanPlanner *planner = NULL;
  DagplanJob *job = NULL;
  SUCCEEDS(dagplanPlannerCreate(&planner));
  SUCCEEDS(dagplanPlannerSetText(planner, graph, strlen(graph)));
  SUCCEEDS(dagplanPlannerSetFlag(planner, "no-cache", true));
  SUCCEEDS(dagplanPlannerRun(planner, folder));
  dagplanPlannerDestroy(planner);
  SUCCEEDS(dagplanJobLoad(&folder, 1, NULL, &job));
  return job;
}

#define REFUSES(call, words) FAILS(call, DagplanInvalidArgument, words)

static void refuseBadArguments(DagplanMonitor *monitor, DagplanJob *job) {
  DagplanMonitor *other = NULL;
  const char *report = NULL;
  REFUSES(dagplanMonitorCreate(NULL, NULL, 1, false, NULL), "is null");
  REFUSES(dagplanMonitorCreate(NULL, NULL, 0, false, &other), "positive");
  REFUSES(dagplanMonitorCreate(NULL, NULL, NAN, false, &other), "positive");
  EXPECT(!other);
  dagplanMonitorDestroy(NULL);

  REFUSES(dagplanMonitorFollow(NULL, job, NULL, 0), "'monitor' is null");
  REFUSES(dagplanMonitorReport(NULL, "", NULL, true), "'monitor' is null");
  REFUSES(dagplanMonitorSetStep(NULL, 0), "'monitor' is null");
  REFUSES(dagplanMonitorFinish(NULL), "'monitor' is null");
  REFUSES(dagplanMonitorFail(NULL, ""), "'monitor' is null");
  REFUSES(dagplanMonitorTimeOut(NULL, &report), "'monitor' is null");

  REFUSES(dagplanMonitorFollow(monitor, NULL, NULL, 0), "'job' is null");
  REFUSES(dagplanMonitorFollow(monitor, job, (int64_t[]){0, 1}, 2), "not 2");
  REFUSES(dagplanMonitorReport(monitor, NULL, NULL, true), "'doing' is null");
  REFUSES(dagplanMonitorSetStep(monitor, -1), "-1");
  REFUSES(dagplanMonitorFail(monitor, NULL), "'reason' is null");
  REFUSES(dagplanMonitorTimeOut(monitor, NULL), "'report' is null");
}

static void timeOut(DagplanMonitor *monitor) {
  const char *first = NULL, *second = NULL;
  SUCCEEDS(dagplanMonitorReport(monitor, "in solve", "in MPI_Barrier", false));
  SUCCEEDS(dagplanMonitorTimeOut(monitor, &first));
  SUCCEEDS(dagplanMonitorTimeOut(monitor, &second));
  EXPECT(strstr(first, "solve, waiting for the other ranks in MPI_Barrier"));
}

int main(int argc, const char **argv) {
  EXPECT(argc == 3 && chdir(argv[1]) == 0 && !dagplanIsLaunched());
  const char *end = argv[2];
  bool stalls = strcmp(end, "stall") == 0;
  DagplanJob *job = load("plan");
  DagplanMonitor *monitor = NULL;
  SUCCEEDS(dagplanMonitorCreate(end, NULL, stalls ? 0.1 : 600, true, &monitor));
  refuseBadArguments(monitor, job);
  SUCCEEDS(dagplanMonitorFollow(monitor, job, (int64_t[]){0}, 1));
  SUCCEEDS(dagplanJobStep(job));
  SUCCEEDS(dagplanMonitorReport(monitor, "in solve", NULL, true));
  SUCCEEDS(dagplanMonitorSetStep(monitor, 7));

  if (stalls)
    sleep(600);
  if (strcmp(end, "finish") == 0)
    SUCCEEDS(dagplanMonitorFinish(monitor));
  if (strcmp(end, "fail") == 0)
    SUCCEEDS(dagplanMonitorFail(monitor, "no convergence"));
  if (strcmp(end, "time-out") == 0)
    timeOut(monitor);
  // A monitor that has ended records nothing more, and a job may outlive it.
  SUCCEEDS(dagplanMonitorSetStep(monitor, 8));
  dagplanMonitorDestroy(monitor);
  SUCCEEDS(dagplanJobStep(job));
  dagplanJobDestroy(job);
  return 0;
}
