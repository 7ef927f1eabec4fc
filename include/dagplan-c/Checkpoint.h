// Declares runs that save checkpoints, resume from them and report their
// status, and the functions that examine checkpoints. It is part of
// libdagplan-runtime. Core.h has the conventions.

#ifndef DAGPLAN_C_CHECKPOINT_H
#define DAGPLAN_C_CHECKPOINT_H

#include "dagplan-c/Job.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The text lasts only until the callback returns.
typedef void (*DagplanTextCallback)(const char *text, void *context);

/// These options mean the same as the flags of `dagplan run`.
typedef struct DagplanRunOptions DagplanRunOptions;

/// The run ends when the job has done `steps` steps in all. Restored steps
/// count, and so do steps that the job took before the run.
DagplanStatus *dagplanRunOptionsCreate(int64_t steps, DagplanRunOptions **out);
void dagplanRunOptionsDestroy(DagplanRunOptions *options);
/// Saves a checkpoint in `folder` at least every `every` steps, and keeps the
/// newest `keep`. With `resume`, the run continues from the newest sound
/// checkpoint there, if any. Without it, the folder must hold no checkpoints.
DagplanStatus *dagplanRunOptionsSetFolder(DagplanRunOptions *options,
                                          const char *folder, int64_t every,
                                          int64_t keep, bool resume);
/// Starts from another run's checkpoint, or from the newest in its folder. This
/// cannot be combined with `resume`.
DagplanStatus *dagplanRunOptionsSetResumeFrom(DagplanRunOptions *options,
                                              const char *checkpoint);
/// Keeps the run's status in `folder`, for `dagplan status`. One thread must
/// then make all calls of the run.
DagplanStatus *dagplanRunOptionsSetStatusFolder(DagplanRunOptions *options,
                                                const char *folder);
/// Makes SIGUSR1 a request to stop, for as long as the run exists.
DagplanStatus *dagplanRunOptionsSetStopOnSignal(DagplanRunOptions *options,
                                                bool stops);
/// The process of rank 0 calls `listener` with each note and warning, as one
/// line.
DagplanStatus *dagplanRunOptionsSetListener(DagplanRunOptions *options,
                                            DagplanTextCallback listener,
                                            void *context);

/// A run steps a job, and saves it when that is due. Create it, bind the
/// inputs, start it, step it until `goesOn` is false, and finish it. With a
/// communicator, those calls of the run are collective, and fail on all ranks
/// or on none.
typedef struct DagplanRun DagplanRun;

/// Locks the folder, and finds whether there is a checkpoint to resume from.
/// The job must outlive the run, and the options need not.
DagplanStatus *dagplanRunCreate(DagplanJob *job,
                                const DagplanRunOptions *options,
                                DagplanRun **out);
void dagplanRunDestroy(DagplanRun *run);
/// Returns whether the run has found a checkpoint to resume from. If so, the
/// states need not be bound, and one that is bound must have the value that the
/// saved run began with.
bool dagplanRunResumes(const DagplanRun *run);

/// Checks the bound inputs against the checkpoint, and restores the states. The
/// inputs must not change until the run has finished.
DagplanStatus *dagplanRunStart(DagplanRun *run);
/// Takes one step, in place of `dagplanJobStep`, and sets `goesOn` if another
/// must follow. After any rank has passed `stop`, a run with a folder for
/// checkpoints saves at the next step that may be saved, and ends there.
DagplanStatus *dagplanRunStep(DagplanRun *run, bool stop, bool *goesOn);
/// Call this after the last step. It waits for the last save, and fails if that
/// save failed.
DagplanStatus *dagplanRunFinish(DagplanRun *run);
/// A rank that cannot continue calls this in place of its next call, which
/// makes the other ranks fail with `reason`. It does nothing to a run that has
/// failed or finished.
DagplanStatus *dagplanRunAbandon(DagplanRun *run, const char *reason);
/// Gives a JSON object that counts the run's saves and says where it resumed.
/// The text lasts until the next report or the run's destruction.
DagplanStatus *dagplanRunReport(DagplanRun *run, const char **json);

/// Calls `take` once, with a JSON object that describes the checkpoints. In
/// these three functions, `path` is a checkpoint or a folder of them.
DagplanStatus *dagplanCheckpointInspect(const char *path,
                                        DagplanTextCallback take,
                                        void *context);
/// Checks every hash, and fails with the names of all damaged files.
DagplanStatus *dagplanCheckpointVerify(const char *path);
/// Writes the newest checkpoint's states at their full shape, as
/// `rank<r>/<input>.npy` in the new or empty folder `target`.
DagplanStatus *dagplanCheckpointExport(const char *path, const char *target);

#ifdef __cplusplus
}
#endif

#endif
