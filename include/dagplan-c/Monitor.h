// Declares the functions with which a program that has its own time loop
// publishes its status, for `dagplan status`. They are part of
// libdagplan-runtime, and need API version 4. Core.h has the conventions.

#ifndef DAGPLAN_C_MONITOR_H
#define DAGPLAN_C_MONITOR_H

#include "dagplan-c/Job.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A monitor follows one process over any number of jobs. Any thread may use
/// it. It does nothing once it has ended, or in the child of a fork.
typedef struct DagplanMonitor DagplanMonitor;

/// Tells whether a launcher such as mpiexec seems to have started this process
/// as one of several. It reads only the environment.
bool dagplanIsLaunched(void);

/// Starts to publish the status in `folder`, which may be null. The call is
/// collective over `communicator`, which is null for a lone process. A rank
/// that makes no progress for `stallSeconds` is shown as stalled. With
/// `exitsOnStall`, a process of its host then prints a report and exits with 3.
DagplanStatus *dagplanMonitorCreate(const char *folder,
                                    DagplanCommunicator *communicator,
                                    double stallSeconds, bool exitsOnStall,
                                    DagplanMonitor **out);
/// A monitor that has not ended records a failure.
void dagplanMonitorDestroy(DagplanMonitor *monitor);

/// Makes each action of the job's steps count as progress, and shows the kernel
/// or the message in which it stalls. `ranks` has the monitor's number for each
/// of the job's `count` ranks. With null, the numbers are the same.
DagplanStatus *dagplanMonitorFollow(DagplanMonitor *monitor, DagplanJob *job,
                                    const int64_t *ranks, size_t count);

/// Says what the process does, as in "in function rhs". `wait` is null unless
/// it waits for the other ranks, and then says where, as in "in MPI_Allreduce".
/// The time until a stall starts again only if this `isProgress`.
DagplanStatus *dagplanMonitorReport(DagplanMonitor *monitor, const char *doing,
                                    const char *wait, bool isProgress);
/// Sets the number of steps done. Until the first call, the process counts as
/// starting, and times out only if it is stopped or dead.
DagplanStatus *dagplanMonitorSetStep(DagplanMonitor *monitor, int64_t step);

/// Each of these three ends the monitor, and waits for no other process.
DagplanStatus *dagplanMonitorFinish(DagplanMonitor *monitor);
DagplanStatus *dagplanMonitorFail(DagplanMonitor *monitor, const char *reason);
/// Records that the process has waited too long, and gives the report of who
/// waits for whom. The text lasts as long as the monitor.
DagplanStatus *dagplanMonitorTimeOut(DagplanMonitor *monitor,
                                     const char **report);

#ifdef __cplusplus
}
#endif

#endif
