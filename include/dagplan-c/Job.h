// Loading and stepping plans. It is part of libdagplan-runtime, which needs no
// LLVM. Core.h has the conventions.

#ifndef DAGPLAN_C_JOB_H
#define DAGPLAN_C_JOB_H

#include "dagplan-c/Core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DagplanJobOptions DagplanJobOptions;

DagplanStatus *dagplanJobOptionsCreate(DagplanJobOptions **out);
void dagplanJobOptionsDestroy(DagplanJobOptions *options);
/// By default, or with 0, the process's share of the cores.
DagplanStatus *dagplanJobOptionsSetThreads(DagplanJobOptions *options,
                                           int threads);
/// Adds the time of each action to the report.
DagplanStatus *dagplanJobOptionsSetProfile(DagplanJobOptions *options,
                                           bool profile);
/// How long a step may wait for a message; by default, for ever.
DagplanStatus *dagplanJobOptionsSetStallTimeout(DagplanJobOptions *options,
                                                double seconds);
/// For a CUDA plan, the GPUs that a host's ranks take in turn; by default, all.
DagplanStatus *dagplanJobOptionsSetGpus(DagplanJobOptions *options,
                                        const int *gpus, size_t count);
/// With one, the process runs its own rank; without, it runs all.
DagplanStatus *
dagplanJobOptionsSetCommunicator(DagplanJobOptions *options,
                                 DagplanCommunicator *communicator);

/// A loaded plan.
typedef struct DagplanJob DagplanJob;

/// From the folder of one plan, or those of ranks that were planned apart. The
/// files and `options`, which may be null, are not needed afterwards. With a
/// communicator it is collective, and fails on all ranks or on none.
DagplanStatus *dagplanJobLoad(const char *const *folders, size_t count,
                              const DagplanJobOptions *options,
                              DagplanJob **out);
void dagplanJobDestroy(DagplanJob *job);

/// Runs one step of each of the process's ranks. After a failure, a job that
/// exchanges messages over MPI is abandoned.
DagplanStatus *dagplanJobStep(DagplanJob *job);
int64_t dagplanJobStepsDone(const DagplanJob *job);
/// Makes the other processes fail with `reason` instead of waiting for this
/// one's messages. It does nothing to a job that exchanges none over MPI.
DagplanStatus *dagplanJobAbandon(DagplanJob *job, const char *reason);
/// A JSON object, which lasts until the next report or the job's end.
DagplanStatus *dagplanJobReport(DagplanJob *job, const char **json);

/// The host memory that all jobs of the process hold for constants, states and
/// scratch, without that of paged states. It is new in version 2.
size_t dagplanMemoryBytes(void);

/// One of a job's ranks. It and its ports last as long as the job.
typedef struct DagplanRank DagplanRank;

/// Counts the ranks that run in this process, which are in rising order.
size_t dagplanJobRankCount(const DagplanJob *job);
DagplanStatus *dagplanJobGetRank(DagplanJob *job, size_t index,
                                 DagplanRank **out);

typedef enum DagplanRole {
  DagplanPlain,
  /// Is bound with one more leading axis, of which step i reads row i.
  DagplanStream,
  /// Takes the value of an output between steps.
  DagplanState,
} DagplanRole;

/// An input or an output.
typedef struct DagplanPort {
  const char *name;
  DagplanDType dtype;
  size_t axes;
  const int64_t *shape;
  size_t bytes;
  /// Of an input.
  DagplanRole role;
} DagplanPort;

size_t dagplanRankInputCount(const DagplanRank *rank);
size_t dagplanRankOutputCount(const DagplanRank *rank);
DagplanStatus *dagplanRankGetInput(const DagplanRank *rank, size_t index,
                                   DagplanPort *out);
DagplanStatus *dagplanRankGetOutput(const DagplanRank *rank, size_t index,
                                    DagplanPort *out);
DagplanStatus *dagplanRankFindInput(const DagplanRank *rank, const char *name,
                                    size_t *index);
DagplanStatus *dagplanRankFindOutput(const DagplanRank *rank, const char *name,
                                     size_t *index);

/// Every later step reads the data where they are, and never writes them. They
/// need only the alignment of their C type. A state is copied at once instead.
DagplanStatus *dagplanRankBindInput(DagplanRank *rank, size_t index,
                                    const DagplanArray *array);
/// Every later step writes the output there. It must overlap nothing else that
/// is bound. Null leaves it in the job's memory again.
DagplanStatus *dagplanRankBindOutput(DagplanRank *rank, size_t index,
                                     void *data, size_t bytes);
/// The last step's result, which lasts until the next step or binding.
DagplanStatus *dagplanRankReadOutput(const DagplanRank *rank, size_t index,
                                     DagplanArray *out);

#ifdef __cplusplus
}
#endif

#endif
