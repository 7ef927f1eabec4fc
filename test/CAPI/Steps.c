// Plans, loads and steps y = table[where] + x, in the folder that is named.

#include "Expect.h"
#include "dagplan-c/Job.h"
#include "dagplan-c/Planner.h"

static const char graph[] =
    "{\"format\": \"dagplan.graph\", \"version\": 1, \"nodes\": ["
    "{\"id\": \"n\", \"op\": \"size\", \"name\": \"n\"},"
    "{\"id\": \"x\", \"op\": \"input\", \"name\": \"x\", \"shape\": [\"n\"],"
    " \"dtype\": \"float64\"},"
    "{\"id\": \"k\", \"op\": \"input\", \"name\": \"where\", \"shape\": [],"
    " \"dtype\": \"int32\"},"
    "{\"id\": \"t\", \"op\": \"constant\", \"key\": \"table\"},"
    "{\"id\": \"e\", \"op\": \"index\", \"args\": [\"t\", \"k\"],"
    " \"index\": [\"$1\"], \"loc\": \"solver.c:7\"},"
    "{\"id\": \"y\", \"op\": \"map\", \"args\": [\"e\", \"x\"], \"shape\": [3],"
    " \"dtype\": \"float64\", \"expr\": [\"+\", \"$0\", \"$1\"]}],"
    "\"outputs\": {\"y\": \"y\"}}";

static void plan(const char *folder) {
  DagplanPlanner *planner = NULL;
  const char *report = NULL;
  SUCCEEDS(dagplanPlannerCreate(&planner));
  FAILS(dagplanPlannerRun(planner, folder), DagplanInvalidArgument, "a text");
  SUCCEEDS(dagplanPlannerSetText(planner, graph, strlen(graph)));
  SUCCEEDS(dagplanPlannerSetSize(planner, "n", 3));
  SUCCEEDS(dagplanPlannerSetFlag(planner, "no-cache", true));
  FAILS(dagplanPlannerRun(planner, folder), DagplanFailed,
        "the constant 'table' was not given");
  FAILS(dagplanPlannerReport(planner, &report), DagplanFailed, "no report");

  double table[] = {10, 20};
  DagplanArray array = {DagplanFloat64, 1, (int64_t[]){2}, table};
  SUCCEEDS(dagplanPlannerAddConstant(planner, "table", &array));
  SUCCEEDS(dagplanPlannerRun(planner, folder));
  SUCCEEDS(dagplanPlannerReport(planner, &report));
  EXPECT(strstr(report, "\"output_bytes\":24"));

  SUCCEEDS(dagplanPlannerSetInteger(planner, "max-kernels", 0));
  FAILS(dagplanPlannerRun(planner, folder), DagplanFailed, "allows 0");
  SUCCEEDS(dagplanPlannerSetInteger(planner, "max-kernels", -1));
  FAILS(dagplanPlannerRun(planner, folder), DagplanInvalidArgument, "least 0");
  SUCCEEDS(dagplanPlannerSetFlag(planner, "max-kernels", true));
  FAILS(dagplanPlannerRun(planner, folder), DagplanInvalidArgument, "a number");
  SUCCEEDS(dagplanPlannerSetInteger(planner, "max-kernels", 100));
  SUCCEEDS(dagplanPlannerSetIntegers(planner, "devices", (int64_t[]){2, 2}, 2));
  FAILS(dagplanPlannerRun(planner, folder), DagplanFailed, "needs --target");
  SUCCEEDS(dagplanPlannerSetString(planner, "strategy", "best"));
  FAILS(dagplanPlannerRun(planner, folder), DagplanInvalidArgument, "best");
  SUCCEEDS(dagplanPlannerSetString(planner, "mat", "fast"));
  FAILS(dagplanPlannerRun(planner, folder), DagplanInvalidArgument, "--math");
  dagplanPlannerDestroy(planner);
}

#ifdef __aarch64__
#define BASELINE "aarch64"
#else
#define BASELINE "x86-64"
#endif

static void planWithWords(const char *folder) {
  const char *words[] = {"--size=n=3", "--no-cache", "--cpu", BASELINE};
  double table[] = {10, 20};
  DagplanArray array = {DagplanFloat64, 1, (int64_t[]){2}, table};
  DagplanPlanner *planner = NULL;
  const char *report = NULL;
  SUCCEEDS(dagplanPlannerCreate(&planner));
  SUCCEEDS(dagplanPlannerSetText(planner, graph, strlen(graph)));
  SUCCEEDS(dagplanPlannerAddConstant(planner, "table", &array));
  for (size_t k = 0; k < 4; ++k)
    SUCCEEDS(dagplanPlannerAddOption(planner, words[k]));
  SUCCEEDS(dagplanPlannerRun(planner, folder));
  SUCCEEDS(dagplanPlannerReport(planner, &report));
  EXPECT(strstr(report, "\"cpu\":\"" BASELINE "\""));

  SUCCEEDS(dagplanPlannerAddOption(planner, "--strategy=best"));
  FAILS(dagplanPlannerRun(planner, folder), DagplanInvalidArgument, "best");
  dagplanPlannerDestroy(planner);
}

static void refuseBadArrays(DagplanRank *rank, size_t index, double *data) {
  DagplanArray array = {DagplanFloat64, 1, (int64_t[]){2}, data};
  FAILS(dagplanRankBindInput(rank, index, &array), DagplanFailed, "shape [3]");
  FAILS(dagplanRankBindInput(rank, 2, &array), DagplanInvalidArgument,
        "no input 2");
  FAILS(dagplanRankBindInput(NULL, index, &array), DagplanInvalidArgument,
        "'rank' is null");
  array.data = NULL;
  FAILS(dagplanRankBindInput(rank, index, &array), DagplanInvalidArgument,
        "data");
  array.shape = (int64_t[]){-1};
  FAILS(dagplanRankBindInput(rank, index, &array), DagplanInvalidArgument,
        "[-1]");
  FAILS(dagplanRankFindInput(rank, "z", &index), DagplanFailed, "input 'z'");
}

static void step(DagplanJob *job) {
  DagplanRank *rank = NULL;
  DagplanPort port;
  size_t xIndex = 0, whereIndex = 0;
  EXPECT(dagplanJobRankCount(job) == 1);
  SUCCEEDS(dagplanJobGetRank(job, 0, &rank));
  EXPECT(dagplanRankInputCount(rank) == 2 && dagplanRankOutputCount(rank) == 1);
  SUCCEEDS(dagplanRankGetOutput(rank, 0, &port));
  EXPECT(strcmp(port.name, "y") == 0 && port.shape[0] == 3 && port.bytes == 24);
  SUCCEEDS(dagplanRankFindInput(rank, "x", &xIndex));
  SUCCEEDS(dagplanRankFindInput(rank, "where", &whereIndex));
  FAILS(dagplanJobStep(job), DagplanFailed, "was not given");

  double x[] = {1, 2, 3}, y[3];
  int32_t where = 1;
  refuseBadArrays(rank, xIndex, x);
  SUCCEEDS(dagplanRankBindInput(
      rank, xIndex, &(DagplanArray){DagplanFloat64, 1, (int64_t[]){3}, x}));
  SUCCEEDS(dagplanRankBindInput(
      rank, whereIndex, &(DagplanArray){DagplanInt32, 0, NULL, &where}));
  SUCCEEDS(dagplanJobStep(job));
  DagplanArray result;
  SUCCEEDS(dagplanRankReadOutput(rank, 0, &result));
  EXPECT(((const double *)result.data)[2] == 23);

  SUCCEEDS(dagplanRankBindOutput(rank, 0, y, sizeof y));
  where = 2;
  FAILS(dagplanJobStep(job), DagplanFailed, "(solver.c:7)");
  where = 0;
  x[0] = 5;
  SUCCEEDS(dagplanJobStep(job));
  EXPECT(y[0] == 15 && y[1] == 12 && y[2] == 13);
  EXPECT(dagplanJobStepsDone(job) == 2);
}

int main(int argc, const char **argv) {
  EXPECT(argc == 2 && dagplanApiVersion() == DAGPLAN_API_VERSION);
  EXPECT(strchr(dagplanVersion(), '.'));
  DagplanCommunicator *communicator = NULL;
  FAILS(dagplanCommunicatorCreate(0, &communicator), DagplanFailed,
        "initialised neither");
  DagplanJob *job = NULL;
  FAILS(dagplanJobLoad(argv + 1, 1, NULL, &job), DagplanFailed, "plan.json");
  planWithWords(argv[1]);
  plan(argv[1]);

  DagplanJobOptions *options = NULL;
  SUCCEEDS(dagplanJobOptionsCreate(&options));
  FAILS(dagplanJobOptionsSetThreads(options, -1), DagplanInvalidArgument, "-1");
  SUCCEEDS(dagplanJobOptionsSetThreads(options, 3));
  SUCCEEDS(dagplanJobLoad(argv + 1, 1, options, &job));
  dagplanJobOptionsDestroy(options);
  step(job);
  const char *report = NULL;
  SUCCEEDS(dagplanJobReport(job, &report));
  EXPECT(strstr(report, "\"steps\":2,\"threads\":3"));
  dagplanJobDestroy(job);
  return 0;
}
