// Steps y = x[at] + step on arrays that stay on the stand-in's GPU, which
// reports anything that is not freed. The plans go to the folder that is named.

#include "dagplan-c/Gpu.h"
#include "Expect.h"
#include "dagplan-c/Planner.h"

static const char graph[] =
    "{\"format\": \"dagplan.graph\", \"version\": 1, \"nodes\": ["
    "{\"id\": \"x\", \"op\": \"input\", \"name\": \"x\", \"shape\": [2],"
    " \"dtype\": \"int64\"},"
    "{\"id\": \"at\", \"op\": \"input\", \"name\": \"at\", \"shape\": [2],"
    " \"dtype\": \"int64\"},"
    "{\"id\": \"n\", \"op\": \"step\"},"
    "{\"id\": \"picked\", \"op\": \"index\", \"args\": [\"x\", \"at\"],"
    " \"index\": [\"$1\"]},"
    "{\"id\": \"y\", \"op\": \"map\", \"args\": [\"picked\", \"n\"], "
    "\"shape\": [2],"
    " \"dtype\": \"int64\", \"expr\": [\"+\", \"$0\", \"$1\"]}],"
    "\"outputs\": {\"y\": \"y\"}}";

static const int64_t shape[] = {2};
static DagplanJob *job;
static DagplanRank *rank;
static size_t xInput, atInput;

static void load(const char *folder, const char *target) {
  DagplanPlanner *planner = NULL;
  SUCCEEDS(dagplanPlannerCreate(&planner));
  SUCCEEDS(dagplanPlannerSetText(planner, graph, strlen(graph)));
  SUCCEEDS(dagplanPlannerSetString(planner, "target", target));
  SUCCEEDS(dagplanPlannerRun(planner, folder));
  dagplanPlannerDestroy(planner);
  SUCCEEDS(dagplanJobLoad(&folder, 1, NULL, &job));
  SUCCEEDS(dagplanJobGetRank(job, 0, &rank));
  SUCCEEDS(dagplanRankFindInput(rank, "x", &xInput));
  SUCCEEDS(dagplanRankFindInput(rank, "at", &atInput));
}

static DagplanGpuArray *submit(const DagplanGpuArray *x, int64_t first) {
  int64_t at[] = {first, 0};
  DagplanGpuArray *y = NULL;
  SUCCEEDS(dagplanRankBindGpuInput(rank, xInput, x));
  SUCCEEDS(dagplanRankBindInput(rank, atInput,
                                &(DagplanArray){DagplanInt64, 1, shape, at}));
  SUCCEEDS(dagplanJobSubmit(job));
  SUCCEEDS(dagplanRankGetGpuOutput(rank, 0, &y));
  return y;
}

static void count(void *releases) { ++*(int *)releases; }

int main(int argc, char **argv) {
  const DagplanCode invalid = DagplanInvalidArgument;
  int64_t values[] = {10, 20};
  DagplanArray host = {DagplanInt64, 1, shape, values}, output;
  DagplanGpu *gpu = NULL;
  DagplanGpuArray *x[5], *borrowed = NULL, *none = NULL;
  EXPECT(argc == 2);
  load(argv[1], "cuda");
  EXPECT(dagplanRankGpuCount(rank) == 1);
  SUCCEEDS(dagplanGpuCreate(0, &gpu));
  SUCCEEDS(dagplanRankPlaceInput(rank, xInput, &host, &x[0]));

  // Each step has its own number and its own result, though none has run yet.
  for (int k = 0; k < 3; ++k)
    x[k + 1] = submit(x[k], 1);
  SUCCEEDS(dagplanGpuArrayRead(x[3], 0, values, sizeof values));
  EXPECT(values[0] == 23 && values[1] == 13);
  SUCCEEDS(dagplanGpuArrayRead(x[2], 8, values, 8));
  EXPECT(values[0] == 21);
  FAILS(dagplanGpuArrayRead(x[2], 9, values, 8), invalid, "too few");

  x[4] = submit(x[3], 2);
  FAILS(dagplanGpuWait(gpu), DagplanFailed, "node 'picked'");
  SUCCEEDS(dagplanGpuWait(gpu));
  FAILS(dagplanGpuArrayRead(x[4], 0, values, 8), DagplanFailed, "step 3");
  FAILS(dagplanRankReadOutput(rank, 0, &output), DagplanFailed, "step 3");

  int releases = 0;
  DagplanGpuArrayInfo info;
  SUCCEEDS(dagplanGpuArrayGetInfo(x[0], &info));
  EXPECT(info.devices == 1 && info.gpus[0] == 0 && info.array.shape[0] == 2);
  SUCCEEDS(
      dagplanGpuArrayBorrow(gpu, &info.array, count, &releases, &borrowed));
  dagplanGpuArrayDestroy(submit(borrowed, 1));
  dagplanGpuArrayDestroy(borrowed);
  SUCCEEDS(dagplanRankReadOutput(rank, 0, &output));
  EXPECT(((const int64_t *)output.data)[0] == 24 && releases == 0);
  SUCCEEDS(dagplanRankReleaseArrays(rank));
  SUCCEEDS(dagplanGpuWait(gpu));
  EXPECT(releases == 1);
  FAILS(dagplanJobSubmit(job), DagplanFailed, "was not given");
  FAILS(dagplanRankGetGpuOutput(rank, 0, &none), DagplanFailed, "no outputs");
  FAILS(dagplanRankBindGpuInput(rank, 2, x[0]), invalid, "no input 2");
  FAILS(dagplanRankBindGpuInput(rank, 0, NULL), invalid, "'array'");
  host.axes = 0;
  FAILS(dagplanRankPlaceInput(rank, 0, &host, &none), DagplanFailed,
        "found shape");
  dagplanJobDestroy(job);

  load(argv[1], "cpu");
  EXPECT(dagplanRankGpuCount(rank) == 0);
  FAILS(dagplanRankBindGpuInput(rank, 0, x[0]), DagplanFailed, "for the CPU");
  dagplanJobDestroy(job);

  size_t used = 0, idle = 0;
  for (int k = 0; k < 5; ++k)
    dagplanGpuArrayDestroy(x[k]);
  SUCCEEDS(dagplanGpuPoolBytes(gpu, &used, &idle));
  EXPECT(used == 0 && idle >= 5 * sizeof values);
  dagplanGpuDestroy(gpu);
  return 0;
}
