// Declares the check that stops a job at a step whose results are not finite.
// All but the last two functions are part of libdagplan-runtime. They need API
// version 4, and Core.h has the conventions.

#ifndef DAGPLAN_C_CHECK_H
#define DAGPLAN_C_CHECK_H

#include "dagplan-c/Job.h"
#include "dagplan-c/Planner.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Says which values the outputs and states must not hold after a step.
typedef enum DagplanCheck {
  DagplanCheckNothing,
  /// NaNs, and infinities that the step has made from finite numbers.
  DagplanCheckFinite,
  DagplanCheckNan,
} DagplanCheck;

/// A step that fails the check returns DagplanNotFinite. If the job has
/// messages, it does so on all ranks, which must all have the same check. The
/// step has still been taken, and the job can take more.
DagplanStatus *dagplanJobOptionsSetCheck(DagplanJobOptions *options,
                                         DagplanCheck check);

/// Lets an output hold any value, or stops doing so.
DagplanStatus *dagplanRankExemptOutput(DagplanRank *rank, size_t index,
                                       bool isExempt);
/// Tells whether the last step left neither a NaN in an output nor, with
/// DagplanCheckFinite, an infinity. This works for an exempt output too.
DagplanStatus *dagplanRankIsOutputClean(const DagplanRank *rank, size_t index,
                                        bool *isClean);

/// Makes a status for a diagnoser to return. `code` must be that of a failure.
DagplanStatus *dagplanStatusCreate(DagplanCode code, const char *message);

/// The arrays of a step whose results hold a NaN or an infinity.
typedef struct DagplanFailedStep DagplanFailedStep;

/// A diagnoser returns a status as `dagplanPlannerDiagnose` does, which the job
/// then owns. It must not use the job, and `step` lasts only for the call.
typedef DagplanStatus *(*DagplanDiagnoser)(const DagplanFailedStep *step,
                                           void *context);

/// Without a diagnoser, the error names only the bad element of the result, and
/// every infinity counts as a fault. Either all ranks have one, or none has.
/// A null `diagnoser` removes the job's own.
DagplanStatus *dagplanJobSetDiagnoser(DagplanJob *job,
                                      DagplanDiagnoser diagnoser,
                                      void *context);

/// Repeats the step on the planner's graph, which must be that of the job. The
/// status is DagplanNotFinite and names the operation at fault, or is null if
/// the results hold only infinities that the program was given or has written.
/// If the job has messages, the call is collective.
DagplanStatus *dagplanPlannerDiagnose(const DagplanPlanner *planner,
                                      const DagplanFailedStep *step);
/// Makes a diagnosis say `words` in place of `usual`, which is a text such as
/// "rank 0", "input 'x'" or "output 'y'", or is "step" for any step.
DagplanStatus *dagplanPlannerRename(DagplanPlanner *planner, const char *usual,
                                    const char *words);

#ifdef __cplusplus
}
#endif

#endif
