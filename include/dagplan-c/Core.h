// Declares the statuses, arrays and communicators that the whole C API uses. It
// is part of libdagplan-runtime.
//
// A function that can fail returns a status, and gives its results through its
// last parameters. No exception leaves any function. Only one thread may use a
// handle at a time. The caller destroys each handle that it creates or loads,
// and every Destroy function accepts null. A collective function must be called
// by all ranks of the communicator, in the same order.

#ifndef DAGPLAN_C_CORE_H
#define DAGPLAN_C_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The version rises when functions are added. No function is ever changed or
/// removed.
#define DAGPLAN_API_VERSION 5

/// Returns the DAGPLAN_API_VERSION of the library that was loaded.
int dagplanApiVersion(void);
/// Returns the release of dagplan, such as "0.1.0".
const char *dagplanVersion(void);

/// A null status means success. Any other status describes a failure, and the
/// caller must destroy it.
typedef struct DagplanStatus DagplanStatus;

typedef enum DagplanCode {
  DagplanOk,
  /// Something is wrong with the graph, the plan, an array or the run.
  DagplanFailed,
  /// A pointer is null, an index is out of range, or an option is invalid.
  DagplanInvalidArgument,
  /// A rank has waited for longer than the job's stall timeout.
  DagplanTimedOut,
  DagplanOutOfMemory,
  /// A step's results have failed the job's check. Check.h describes it.
  DagplanNotFinite,
} DagplanCode;

/// Returns DagplanOk for a null status.
DagplanCode dagplanStatusCode(const DagplanStatus *status);
/// Returns "" for a null status. The text lasts as long as the status.
const char *dagplanStatusMessage(const DagplanStatus *status);
void dagplanStatusDestroy(DagplanStatus *status);

typedef enum DagplanDType {
  DagplanBool,
  DagplanInt8,
  DagplanInt16,
  DagplanInt32,
  DagplanInt64,
  DagplanUInt8,
  DagplanUInt16,
  DagplanUInt32,
  DagplanUInt64,
  DagplanFloat32,
  DagplanFloat64,
  DagplanComplex64,
  DagplanComplex128,
} DagplanDType;

/// Returns NumPy's name, such as "float64", or null if `dtype` is not one of
/// the values above.
const char *dagplanDTypeName(DagplanDType dtype);

/// Describes a dense array in C order, in the host's memory. `shape` has `axes`
/// extents, and may be null for a scalar. The struct owns neither pointer.
typedef struct DagplanArray {
  DagplanDType dtype;
  size_t axes;
  const int64_t *shape;
  const void *data;
} DagplanArray;

/// Holds a private duplicate of an MPI communicator.
typedef struct DagplanCommunicator DagplanCommunicator;

/// This call is collective. `comm` is the result of MPI_Comm_c2f, which keeps
/// this header independent of the MPI in use. The caller initialises and
/// finalises MPI.
DagplanStatus *dagplanCommunicatorCreate(int comm, DagplanCommunicator **out);
/// Planners, options and jobs that were given the communicator keep it alive,
/// so it may be destroyed before them.
void dagplanCommunicatorDestroy(DagplanCommunicator *communicator);
/// Finds how many threads this process can run without taking cores from the
/// other ranks on its host. This call is collective.
DagplanStatus *dagplanCommunicatorCoreShare(DagplanCommunicator *communicator,
                                            int *threads);

#ifdef __cplusplus
}
#endif

#endif
