// Checks the results of y = 1 / x and z = sqrt(x), in the folder that is named.

#define _POSIX_C_SOURCE 200809L

#include "dagplan-c/Check.h"
#include "Expect.h"

#include <math.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char graph[] =
    "{\"format\": \"dagplan.graph\", \"version\": 1, \"nodes\": ["
    "{\"id\": \"x\", \"op\": \"input\", \"name\": \"x\", \"shape\": [2],"
    " \"dtype\": \"float64\"},"
    "{\"id\": \"y\", \"op\": \"map\", \"args\": [\"x\"], \"shape\": [2],"
    " \"dtype\": \"float64\", \"expr\": [\"/\", 1, \"$0\"]},"
    "{\"id\": \"z\", \"op\": \"map\", \"args\": [\"x\"], \"shape\": [2],"
    " \"dtype\": \"float64\", \"expr\": [\"sqrt\", \"$0\"],"
    " \"loc\": \"solver.c:7\"}],"
    "\"outputs\": {\"y\": \"y\", \"z\": \"z\"}}";

static double x[2] = {1, 1};
static int searches = 0;

static DagplanJob *load(const char *folder, DagplanCheck check,
                        DagplanRank **rank) {
  DagplanJobOptions *options = NULL;
  DagplanJob *job = NULL;
  SUCCEEDS(dagplanJobOptionsCreate(&options));
  SUCCEEDS(dagplanJobOptionsSetCheck(options, check));
  FAILS(dagplanJobOptionsSetCheck(options, (DagplanCheck)3),
        DagplanInvalidArgument, "no check 3");
  SUCCEEDS(dagplanJobOptionsSetStallTimeout(options, 0.05));
  SUCCEEDS(dagplanJobLoad(&folder, 1, options, &job));
  dagplanJobOptionsDestroy(options);
  SUCCEEDS(dagplanJobGetRank(job, 0, rank));
  SUCCEEDS(dagplanRankBindInput(
      *rank, 0, &(DagplanArray){DagplanFloat64, 1, (int64_t[]){2}, x}));
  return job;
}

static DagplanStatus *stepWith(DagplanJob *job, double last) {
  x[1] = last;
  return dagplanJobStep(job);
}

static DagplanStatus *search(const DagplanFailedStep *step, void *planner) {
  ++searches;
  FAILS(dagplanPlannerDiagnose(NULL, step), DagplanInvalidArgument,
        "'planner' is null");
  return dagplanPlannerDiagnose(planner, step);
}

/// Lasts until the job has written to the standard error, which is a file.
static DagplanStatus *awaitNote(const DagplanFailedStep *step, void *words) {
  (void)step;
  struct stat file;
  for (int k = 0; k < 60000 && !fstat(2, &file) && file.st_size == 0; ++k)
    nanosleep(&(struct timespec){0, 1000000}, NULL);
  return dagplanStatusCreate(DagplanFailed, words);
}

static void sayThatSearchIsSlow(const char *folder) {
  DagplanRank *rank = NULL;
  DagplanJob *job = load(folder, DagplanCheckNan, &rank);
  SUCCEEDS(stepWith(job, 0));
  SUCCEEDS(dagplanJobSetDiagnoser(job, awaitNote, "it gave up"));
  FILE *log = tmpfile();
  int usual = dup(2);
  EXPECT(log && dup2(fileno(log), 2) == 2);
  DagplanStatus *status = stepWith(job, -1);
  EXPECT(dup2(usual, 2) == 2);
  FAILS(status, DagplanNotFinite, "Its origin was not found: it gave up");
  char text[512] = {0};
  EXPECT(pread(fileno(log), text, sizeof text - 1, 0) > 0);
  EXPECT(strstr(text, "note: not finite: element [1] of output 'z' is nan"));
  EXPECT(strstr(text, "still searching"));
  fclose(log);
  dagplanJobDestroy(job);
}

static void refuseBadArguments(const char *folder, DagplanPlanner *planner) {
  DagplanRank *rank = NULL;
  DagplanJob *job = load(folder, DagplanCheckNothing, &rank);
  bool isClean = false;
  SUCCEEDS(stepWith(job, -1));
  FAILS(dagplanRankExemptOutput(rank, 0, true), DagplanFailed, "not check");
  FAILS(dagplanRankIsOutputClean(rank, 0, &isClean), DagplanFailed,
        "not check");
  const DagplanCode invalid = DagplanInvalidArgument;
  FAILS(dagplanRankExemptOutput(rank, 2, true), invalid, "no output 2");
  FAILS(dagplanRankIsOutputClean(rank, 2, &isClean), invalid, "no output 2");
  FAILS(dagplanRankExemptOutput(NULL, 0, true), invalid, "'rank'");
  FAILS(dagplanRankIsOutputClean(NULL, 0, &isClean), invalid, "'rank'");
  FAILS(dagplanJobOptionsSetCheck(NULL, DagplanCheckNan), invalid, "'options'");
  FAILS(dagplanJobSetDiagnoser(NULL, search, NULL), invalid, "'job'");
  FAILS(dagplanPlannerDiagnose(planner, NULL), invalid, "'step'");
  FAILS(dagplanPlannerRename(NULL, "step", "a"), invalid, "'planner'");
  FAILS(dagplanPlannerRename(planner, NULL, "a"), invalid, "'usual'");
  FAILS(dagplanPlannerRename(planner, "step", NULL), invalid, "'words'");
  FAILS(dagplanStatusCreate(DagplanFailed, NULL), invalid, "'message'");
  FAILS(dagplanStatusCreate(DagplanOk, ""), invalid, "a failure");
  FAILS(dagplanStatusCreate((DagplanCode)7, ""), invalid, "a failure");
  dagplanJobDestroy(job);
}

int main(int argc, const char **argv) {
  EXPECT(argc == 2);
  DagplanPlanner *planner = NULL;
  SUCCEEDS(dagplanPlannerCreate(&planner));
  SUCCEEDS(dagplanPlannerSetText(planner, graph, strlen(graph)));
  SUCCEEDS(dagplanPlannerSetFlag(planner, "no-cache", true));
  SUCCEEDS(dagplanPlannerRun(planner, argv[1]));
  refuseBadArguments(argv[1], planner);
  sayThatSearchIsSlow(argv[1]);

  DagplanRank *rank = NULL;
  DagplanJob *job = load(argv[1], DagplanCheckFinite, &rank);
  FAILS(stepWith(job, INFINITY), DagplanNotFinite, "'z' is inf, on rank 0");
  SUCCEEDS(dagplanJobSetDiagnoser(job, search, planner));
  SUCCEEDS(stepWith(job, INFINITY));
  SUCCEEDS(stepWith(job, INFINITY));
  EXPECT(searches == 1);
  SUCCEEDS(dagplanPlannerRename(planner, "output 'z'", "the speed"));
  FAILS(stepWith(job, -4), DagplanNotFinite,
        "sqrt(-4.0) gave nan in element [1] of node 'z' (solver.c:7), on rank "
        "0 in step 3\n  As a result, element [1] of the speed is nan");

  bool isClean = true;
  SUCCEEDS(dagplanRankExemptOutput(rank, 1, true));
  SUCCEEDS(stepWith(job, -4));
  SUCCEEDS(dagplanRankIsOutputClean(rank, 1, &isClean));
  EXPECT(!isClean);
  SUCCEEDS(dagplanRankIsOutputClean(rank, 0, &isClean));
  EXPECT(isClean);
  FAILS(dagplanRankIsOutputClean(rank, 0, NULL), DagplanInvalidArgument,
        "'isClean'");
  FAILS(stepWith(job, 0), DagplanNotFinite, "1.0 / 0.0 gave inf");
  SUCCEEDS(dagplanJobSetDiagnoser(job, NULL, NULL));
  FAILS(stepWith(job, 0), DagplanNotFinite, "'y' is inf, on rank 0 in step 6");
  dagplanJobDestroy(job);
  dagplanPlannerDestroy(planner);
  return 0;
}
