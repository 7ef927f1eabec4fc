// Declares the functions that load a plan, bind arrays to it and step it. It is
// part of libdagplan-runtime, which needs no LLVM. Core.h has the conventions.

#ifndef DAGPLAN_C_JOB_H
#define DAGPLAN_C_JOB_H

#include "dagplan-c/Core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DagplanJobOptions DagplanJobOptions;

DagplanStatus *dagplanJobOptionsCreate(DagplanJobOptions **out);
void dagplanJobOptionsDestroy(DagplanJobOptions *options);
/// Sets the threads of this process, up to 4096. The default, 0, means the
/// process's share of the host's cores.
DagplanStatus *dagplanJobOptionsSetThreads(DagplanJobOptions *options,
                                           int threads);
/// Makes the job time each action, for `dagplanJobReport`.
DagplanStatus *dagplanJobOptionsSetProfile(DagplanJobOptions *options,
                                           bool profile);
/// Sets how long a step may wait for a message before it fails with
/// DagplanTimedOut. By default there is no limit.
DagplanStatus *dagplanJobOptionsSetStallTimeout(DagplanJobOptions *options,
                                                double seconds);
/// Lists the GPUs that the ranks of a host take in turn, for a CUDA plan. By
/// default they take all GPUs in order.
DagplanStatus *dagplanJobOptionsSetGpus(DagplanJobOptions *options,
                                        const int *gpus, size_t count);
/// With a communicator, the process runs only its own rank. Without one, which
/// is the default, it runs all ranks of the plan.
DagplanStatus *
dagplanJobOptionsSetCommunicator(DagplanJobOptions *options,
                                 DagplanCommunicator *communicator);

/// A job is a loaded plan, with the memory for its ranks.
typedef struct DagplanJob DagplanJob;

/// Loads the folder of one plan, or the folders of ranks that were planned
/// apart. `options` may be null. Neither the files nor the options are needed
/// afterwards. With a communicator the call is collective, and fails on all
/// ranks or on none.
DagplanStatus *dagplanJobLoad(const char *const *folders, size_t count,
                              const DagplanJobOptions *options,
                              DagplanJob **out);
void dagplanJobDestroy(DagplanJob *job);

/// Runs one step of each of the process's ranks. All inputs must be bound,
/// except for states that start from zeros. If the step fails, a job that
/// exchanges messages over MPI is abandoned, as by `dagplanJobAbandon`.
DagplanStatus *dagplanJobStep(DagplanJob *job);
/// Counts the steps so far, including those restored from a checkpoint.
int64_t dagplanJobStepsDone(const DagplanJob *job);
/// Makes the other processes fail with `reason` instead of waiting for this
/// one's messages. The job can take no more steps. The call does nothing to a
/// job that exchanges no messages over MPI.
DagplanStatus *dagplanJobAbandon(DagplanJob *job, const char *reason);
/// Gives a JSON object with the steps, the threads, and each rank's traffic and
/// profile. The text lasts until the next report or the job's destruction.
DagplanStatus *dagplanJobReport(DagplanJob *job, const char **json);
/// The first report of a job that profiles measures the machine's peaks. This
/// one leaves out the peaks and the rooflines, and so takes next to no time.
DagplanStatus *dagplanJobReportWithoutPeaks(DagplanJob *job, const char **json);

/// Returns the host memory that all jobs of the process hold for constants,
/// scratch memory and states that are not paged. It needs API version 2.
size_t dagplanMemoryBytes(void);

/// A rank belongs to its job. It and its ports last as long as the job.
typedef struct DagplanRank DagplanRank;

/// Counts the ranks that run in this process.
size_t dagplanJobRankCount(const DagplanJob *job);
/// `index` counts the ranks of this process in rising order, so it is 0 for the
/// only rank of an MPI process.
DagplanStatus *dagplanJobGetRank(DagplanJob *job, size_t index,
                                 DagplanRank **out);

typedef enum DagplanRole {
  /// Each step reads the whole array.
  DagplanPlain,
  /// The array is bound with one more leading axis, and step i reads entry i of
  /// that axis.
  DagplanStream,
  /// The input takes the value of an output between steps.
  DagplanState,
} DagplanRole;

/// Describes an input or an output. For a stream, `shape` and `bytes` are those
/// of one step's entry.
typedef struct DagplanPort {
  const char *name;
  DagplanDType dtype;
  size_t axes;
  const int64_t *shape;
  size_t bytes;
  /// The role of an output is always DagplanPlain.
  DagplanRole role;
} DagplanPort;

/// A rank's inputs and its outputs are each numbered from 0.
size_t dagplanRankInputCount(const DagplanRank *rank);
size_t dagplanRankOutputCount(const DagplanRank *rank);
DagplanStatus *dagplanRankGetInput(const DagplanRank *rank, size_t index,
                                   DagplanPort *out);
DagplanStatus *dagplanRankGetOutput(const DagplanRank *rank, size_t index,
                                    DagplanPort *out);
/// These give the number of the port with that name, and fail if there is none.
DagplanStatus *dagplanRankFindInput(const DagplanRank *rank, const char *name,
                                    size_t *index);
DagplanStatus *dagplanRankFindOutput(const DagplanRank *rank, const char *name,
                                     size_t *index);

/// Binds an array, which must have the input's dtype and shape. Every later
/// step reads the data in place and never writes them, so they must stay valid
/// while they are bound. They need only the alignment of their C type. A state
/// is copied by this call instead.
DagplanStatus *dagplanRankBindInput(DagplanRank *rank, size_t index,
                                    const DagplanArray *array);
/// Makes every later step write the output to `data`. `bytes` is the size of
/// the output, and the memory must not overlap anything else that is bound.
/// With null, the output stays in the job's memory again.
DagplanStatus *dagplanRankBindOutput(DagplanRank *rank, size_t index,
                                     void *data, size_t bytes);
/// Gives the last step's result, which lasts until the next step or binding.
DagplanStatus *dagplanRankReadOutput(const DagplanRank *rank, size_t index,
                                     DagplanArray *out);

#ifdef __cplusplus
}
#endif

#endif
