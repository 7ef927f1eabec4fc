// What both halves of the C API share. It is part of libdagplan-runtime.
//
// A function that can fail returns a status, and gives its results through its
// last parameters. No exception leaves any function. One thread uses a handle
// at a time, and each Destroy function accepts null.

#ifndef DAGPLAN_C_CORE_H
#define DAGPLAN_C_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Rises when functions are added. None is ever changed or removed.
#define DAGPLAN_API_VERSION 2

/// The DAGPLAN_API_VERSION of the library that was loaded.
int dagplanApiVersion(void);
/// The release, such as "0.1.0".
const char *dagplanVersion(void);

/// Null is success. The caller destroys any other.
typedef struct DagplanStatus DagplanStatus;

typedef enum DagplanCode {
  DagplanOk,
  /// A fault of the graph, the plan, an array or the run.
  DagplanFailed,
  /// A null pointer, an index out of range, or an unknown option.
  DagplanInvalidArgument,
  DagplanTimedOut,
  DagplanOutOfMemory,
} DagplanCode;

DagplanCode dagplanStatusCode(const DagplanStatus *status);
/// Lasts as long as the status.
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

/// NumPy's name, such as "float64"; null for no dtype.
const char *dagplanDTypeName(DagplanDType dtype);

/// A dense array in C order, in the host's memory.
typedef struct DagplanArray {
  DagplanDType dtype;
  size_t axes;
  const int64_t *shape;
  const void *data;
} DagplanArray;

/// A private duplicate of an MPI communicator.
typedef struct DagplanCommunicator DagplanCommunicator;

/// Collective. `comm` is the result of MPI_Comm_c2f, which keeps this header
/// independent of the MPI in use. The caller initialises and finalises MPI.
DagplanStatus *dagplanCommunicatorCreate(int comm, DagplanCommunicator **out);
/// Planners and jobs that were given it keep it for themselves.
void dagplanCommunicatorDestroy(DagplanCommunicator *communicator);
/// Collective: how many threads this process can run without taking cores from
/// the other ranks on its host.
DagplanStatus *dagplanCommunicatorCoreShare(DagplanCommunicator *communicator,
                                            int *threads);

#ifdef __cplusplus
}
#endif

#endif
