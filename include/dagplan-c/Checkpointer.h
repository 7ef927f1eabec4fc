// Declares checkpoints of the arrays of a program that takes its own steps. It
// is part of libdagplan-runtime. Core.h has the conventions.

#ifndef DAGPLAN_C_CHECKPOINTER_H
#define DAGPLAN_C_CHECKPOINTER_H

#include "dagplan-c/Checkpoint.h"
#include "dagplan-c/Monitor.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Says how an array is spread over the ranks. A checkpoint fits another
/// partition only if none of its states is `DagplanOwnArray`.
typedef enum DagplanSpread {
  DagplanOwnArray,
  DagplanGlobalRows,
  DagplanSameOnAllRanks,
} DagplanSpread;

typedef struct DagplanNamedArray {
  const char *name;
  DagplanArray array;
  DagplanSpread spread;
  /// With `DagplanGlobalRows`, this has the global number of each position
  /// along the first axis. Arrays with the same rows should share the pointer,
  /// so that the numbers are stored and matched once.
  const int64_t *rows;
} DagplanNamedArray;

/// A checkpointer saves a program's states in the files that a run of a plan
/// writes. Create it, add the arrays, start it, tell it of each step, and
/// finish it. With a communicator, all calls from the start on are collective
/// but for the report. They fail on all ranks or on none, unless an argument is
/// invalid.
typedef struct DagplanCheckpointer DagplanCheckpointer;

/// The options must name a folder or a checkpoint to resume from, and their
/// steps and status folder are not used. The program has done `step` steps.
/// States of up to `budget` bytes in all are saved in the background. The
/// communicator may be null, and no other thread may use it meanwhile.
DagplanStatus *dagplanCheckpointerCreate(DagplanCommunicator *communicator,
                                         const DagplanRunOptions *options,
                                         int64_t step, int64_t budget,
                                         DagplanCheckpointer **out);
/// This call is not collective. A save that has not been finished may be lost.
void dagplanCheckpointerDestroy(DagplanCheckpointer *checkpointer);

/// Makes each phase of a save or a restore count as progress in the status, and
/// shows whether this rank is waiting for the others. Either handle may be
/// destroyed first.
DagplanStatus *dagplanCheckpointerSetMonitor(DagplanCheckpointer *checkpointer,
                                             DagplanMonitor *monitor);

/// Adds a state with its first value. If the run resumes, the saved value is
/// written to `restored`, which has the same size and may be the same memory.
/// The data and rows must last until the checkpointer has started.
DagplanStatus *dagplanCheckpointerAddState(DagplanCheckpointer *checkpointer,
                                           const DagplanNamedArray *state,
                                           void *restored);
/// Adds an array that is not saved, but must be the same when the run resumes.
DagplanStatus *dagplanCheckpointerAddFixed(DagplanCheckpointer *checkpointer,
                                           const DagplanNamedArray *input);

/// Locks the folder, and restores the states if there is a checkpoint to resume
/// from. Their first values must then be those of the saved run, unless they
/// are ignored. It gives the restored step, or 0.
DagplanStatus *dagplanCheckpointerStart(DagplanCheckpointer *checkpointer,
                                        bool ignoresFirstValues,
                                        int64_t *resumedFrom);
/// Counts a step, and sets `isDue` if the states should be saved now. That is
/// also so soon after any rank has passed `stop`, and once they are saved, the
/// report says `"stopped": true`.
DagplanStatus *dagplanCheckpointerAfterStep(DagplanCheckpointer *checkpointer,
                                            bool stop, bool *isDue);
/// Saves the states, unless this step has a checkpoint or is step 0. `states`
/// points to the data of each, in the order in which they were added. The data
/// are not read after the call. If the save fails, the listener gets a warning.
DagplanStatus *dagplanCheckpointerSave(DagplanCheckpointer *checkpointer,
                                       const void *const *states, size_t count);
/// Waits for the last save, and fails if that save failed.
DagplanStatus *dagplanCheckpointerFinish(DagplanCheckpointer *checkpointer);
/// Gives the JSON object that `dagplanRunReport` gives for a run.
DagplanStatus *dagplanCheckpointerReport(DagplanCheckpointer *checkpointer,
                                         const char **json);

#ifdef __cplusplus
}
#endif

#endif
