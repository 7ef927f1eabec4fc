// Runs that save, resume and report their status, and the checkpoints that they
// leave. It is part of libdagplan-runtime. Core.h has the conventions.

#ifndef DAGPLAN_C_CHECKPOINT_H
#define DAGPLAN_C_CHECKPOINT_H

#include "dagplan-c/Job.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*DagplanTextCallback)(const char *text, void *context);

/// They are those of `dagplan run`.
typedef struct DagplanRunOptions DagplanRunOptions;

/// `steps` is where the run ends, with restored steps and any done already.
DagplanStatus *dagplanRunOptionsCreate(int64_t steps, DagplanRunOptions **out);
void dagplanRunOptionsDestroy(DagplanRunOptions *options);
DagplanStatus *dagplanRunOptionsSetFolder(DagplanRunOptions *options,
                                          const char *folder, int64_t every,
                                          int64_t keep, bool resume);
DagplanStatus *dagplanRunOptionsSetResumeFrom(DagplanRunOptions *options,
                                              const char *checkpoint);
/// For `dagplan status`. One thread must then make all calls of the run.
DagplanStatus *dagplanRunOptionsSetStatusFolder(DagplanRunOptions *options,
                                                const char *folder);
/// Handles SIGUSR1 as a request to stop, for as long as the run lives.
DagplanStatus *dagplanRunOptionsSetStopOnSignal(DagplanRunOptions *options,
                                                bool stops);
/// In the process of rank 0, it gets each note and warning as a line.
DagplanStatus *dagplanRunOptionsSetListener(DagplanRunOptions *options,
                                            DagplanTextCallback listener,
                                            void *context);

/// Steps a job, and saves it when that is due. With a communicator, its calls
/// are collective and fail on all ranks or on none.
typedef struct DagplanRun DagplanRun;

/// Locks the folder, and finds the checkpoint to resume from. The job must
/// outlive the run.
DagplanStatus *dagplanRunCreate(DagplanJob *job,
                                const DagplanRunOptions *options,
                                DagplanRun **out);
void dagplanRunDestroy(DagplanRun *run);
/// If so, the states need not be bound. One that is must have the first value
/// of the saved run.
bool dagplanRunResumes(const DagplanRun *run);

/// Checks the bound inputs against the checkpoint, and restores it. They must
/// stay as they are until the run has finished.
DagplanStatus *dagplanRunStart(DagplanRun *run);
/// In place of `dagplanJobStep`. After a request to `stop` on any rank, a run
/// with a folder for checkpoints saves at the next legal step and ends there.
DagplanStatus *dagplanRunStep(DagplanRun *run, bool stop, bool *goesOn);
/// After the last step: waits for the last save, and fails if that did.
DagplanStatus *dagplanRunFinish(DagplanRun *run);
/// In place of the next call, on a rank that cannot go on: makes the others
/// fail with `reason`. It does nothing to a run that has failed or finished.
DagplanStatus *dagplanRunAbandon(DagplanRun *run, const char *reason);
/// A JSON object, which lasts until the next report or the run's end.
DagplanStatus *dagplanRunReport(DagplanRun *run, const char **json);

/// As `dagplan checkpoint`, for a checkpoint or a folder of them. `take` gets
/// one JSON object.
DagplanStatus *dagplanCheckpointInspect(const char *path,
                                        DagplanTextCallback take,
                                        void *context);
DagplanStatus *dagplanCheckpointVerify(const char *path);
DagplanStatus *dagplanCheckpointExport(const char *path, const char *target);

#ifdef __cplusplus
}
#endif

#endif
