// Compiles graphs into plans. These functions are in libdagplan-planner, which
// links LLVM. Core.h describes the conventions.

#ifndef DAGPLAN_C_PLANNER_H
#define DAGPLAN_C_PLANNER_H

#include "dagplan-c/Core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Collects a graph and options. The graph is either files or a text.
typedef struct DagplanPlanner DagplanPlanner;

DagplanStatus *dagplanPlannerCreate(DagplanPlanner **out);
void dagplanPlannerDestroy(DagplanPlanner *planner);

/// Adds a graph file or a folder of them, as `dagplan plan` takes.
DagplanStatus *dagplanPlannerAddPath(DagplanPlanner *planner, const char *path);
/// Copies the JSON text of one rank's graph, or the bytecode of a graph.
DagplanStatus *dagplanPlannerSetText(DagplanPlanner *planner, const char *json,
                                     size_t length);
/// Gives the text's constant nodes with that `key` their array. The data are
/// not copied, and must last until the planner has run.
DagplanStatus *dagplanPlannerAddConstant(DagplanPlanner *planner,
                                         const char *key,
                                         const DagplanArray *array);

/// These set the option of `dagplan plan` that has this name without its
/// dashes, such as "memory-budget". A choice, such as "target", is a string.
/// Options are checked when the planner runs, so that with a communicator a
/// bad one fails all ranks. A later value replaces an earlier one.
DagplanStatus *dagplanPlannerSetFlag(DagplanPlanner *planner, const char *name,
                                     bool value);
DagplanStatus *dagplanPlannerSetInteger(DagplanPlanner *planner,
                                        const char *name, int64_t value);
DagplanStatus *dagplanPlannerSetIntegers(DagplanPlanner *planner,
                                         const char *name,
                                         const int64_t *values, size_t count);
DagplanStatus *dagplanPlannerSetString(DagplanPlanner *planner,
                                       const char *name, const char *value);
/// Gives a size parameter of the graph its value.
DagplanStatus *dagplanPlannerSetSize(DagplanPlanner *planner, const char *name,
                                     int64_t value);
/// Limits the threads that plan. With 0, the default, they are the cores of the
/// process, or with a communicator its share of them.
DagplanStatus *dagplanPlannerSetThreads(DagplanPlanner *planner, int threads);
/// Adds one word of a command line, such as "--target=cuda" or "--size=n=100",
/// for a program that passes on its own user's arguments. The words are parsed
/// when the planner runs, and the calls above take precedence over them.
DagplanStatus *dagplanPlannerAddOption(DagplanPlanner *planner,
                                       const char *word);

/// With a communicator, the graph is this process's rank alone. Running is then
/// collective, and fails on all ranks or on none.
DagplanStatus *dagplanPlannerSetCommunicator(DagplanPlanner *planner,
                                             DagplanCommunicator *communicator);

/// Writes the plan. It replaces an older plan or an empty folder, and nothing
/// else. With a communicator, each rank needs a folder of its own.
DagplanStatus *dagplanPlannerRun(DagplanPlanner *planner, const char *folder);
/// Gives what `dagplan plan --json` prints. The text lasts until the next run,
/// or until the planner is destroyed.
DagplanStatus *dagplanPlannerReport(const DagplanPlanner *planner,
                                    const char **json);

/// Writes the page of `dagplan explain --html` for the plan in `folder`, which
/// replaces the file `page`. `profile` is null, or the text of a report of a
/// job that profiled the plan. With a null `title`, the page has the folder's
/// name.
DagplanStatus *dagplanExplainPlan(const char *folder, const char *profile,
                                  const char *title, const char *page);

#ifdef __cplusplus
}
#endif

#endif
