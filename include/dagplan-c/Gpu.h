// Declares arrays that stay on a GPU, and steps that return once their work is
// queued. It is part of libdagplan-runtime and needs API version 5. Core.h has
// the conventions, but any thread may use a DagplanGpu or a DagplanGpuArray.

#ifndef DAGPLAN_C_GPU_H
#define DAGPLAN_C_GPU_H

#include "dagplan-c/Job.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The stream and the memory pool that all jobs and arrays of this process
/// share on one GPU. They use the GPU's primary context.
typedef struct DagplanGpu DagplanGpu;

/// `ordinal` is the driver's number of the GPU.
DagplanStatus *dagplanGpuCreate(int ordinal, DagplanGpu **out);
void dagplanGpuDestroy(DagplanGpu *gpu);
/// Returns the CUstream, which lasts at least as long as the handle. It
/// synchronises with the legacy default stream.
void *dagplanGpuStream(const DagplanGpu *gpu);
/// Waits for all queued work, and fails with the first error of a submitted
/// step that has not been reported yet.
DagplanStatus *dagplanGpuWait(DagplanGpu *gpu);
/// Gives the bytes of the pool that arrays are using, and those that are kept
/// for later arrays.
DagplanStatus *dagplanGpuPoolBytes(DagplanGpu *gpu, size_t *used, size_t *idle);

/// Returns the number of GPUs that a rank runs on, which is 0 for a CPU plan.
size_t dagplanRankGpuCount(const DagplanRank *rank);
/// Decides which GPUs this process takes for all its plans, unless an earlier
/// call or plan has. `devices` is how many it needs, and may be 0. This call is
/// collective. It is needed only if the launcher does not give each process its
/// number on its host, and the first CUDA plan has no communicator.
DagplanStatus *dagplanCommunicatorDealGpus(DagplanCommunicator *communicator,
                                           int devices);

/// A dense array in C order, on one GPU or spread over the GPUs of a rank. Its
/// value never changes, and may still be being computed.
typedef struct DagplanGpuArray DagplanGpuArray;

/// Copies an array from the host, which may then be changed or freed.
DagplanStatus *dagplanGpuArrayCreate(DagplanGpu *gpu, const DagplanArray *array,
                                     DagplanGpuArray **out);
/// Borrows an array whose `data` is the caller's memory on `gpu`. Its value
/// must be ready for the later work of `dagplanGpuStream`, and each bool must
/// be 0 or 1. Once the array is destroyed and that stream has finished with it,
/// `release(context)` is called from a later Wait or Destroy function. It is
/// not called if this function fails, and may be null.
DagplanStatus *dagplanGpuArrayBorrow(DagplanGpu *gpu, const DagplanArray *array,
                                     void (*release)(void *context),
                                     void *context, DagplanGpuArray **out);
/// Makes a copy on `gpu`, or with the same placement if that is null.
DagplanStatus *dagplanGpuArrayCopy(const DagplanGpuArray *array,
                                   DagplanGpu *gpu, DagplanGpuArray **out);
/// An array may be destroyed while it is bound, or while queued work uses it.
void dagplanGpuArrayDestroy(DagplanGpuArray *array);

/// Describes an array. The pointers last as long as it does.
typedef struct DagplanGpuArrayInfo {
  /// Here `data` is an address on the GPUs, or null if the array is empty.
  DagplanArray array;
  /// The GPU of each device. The first one can read all pages, and its stream
  /// computes the array.
  const int *gpus;
  size_t devices;
  /// The size of a page is 0 for one device.
  int64_t pageBytes;
} DagplanGpuArrayInfo;

DagplanStatus *dagplanGpuArrayGetInfo(const DagplanGpuArray *array,
                                      DagplanGpuArrayInfo *out);
/// Copies `bytes` from `offset` on to the host. It waits and fails as
/// `dagplanGpuWait` does, and always fails if the value comes from a step that
/// has failed.
DagplanStatus *dagplanGpuArrayRead(const DagplanGpuArray *array, size_t offset,
                                   void *to, size_t bytes);
/// Fails if the value comes from a step that has failed. It waits only if such
/// a step is still queued and can fail.
DagplanStatus *dagplanGpuArrayConfirm(const DagplanGpuArray *array);
/// Lets the caller's own kernels read the array. The later work of `stream`, a
/// CUstream of its first GPU, waits for the value; with null, nothing does. The
/// array must not be destroyed before that work is queued. The call first
/// confirms the array.
DagplanStatus *dagplanGpuArrayExport(const DagplanGpuArray *array,
                                     void *stream);

/// Copies an array from the host to where the rank's plan wants that input, so
/// that it can be bound at many steps.
DagplanStatus *dagplanRankPlaceInput(DagplanRank *rank, size_t index,
                                     const DagplanArray *array,
                                     DagplanGpuArray **out);
/// Binds an input that is no stream. Steps read the array in place. It is
/// copied by this call instead if it is for a state, lies on other GPUs, or is
/// not aligned to 64 bytes. If the plan has states, it is first confirmed.
DagplanStatus *dagplanRankBindGpuInput(DagplanRank *rank, size_t index,
                                       const DagplanGpuArray *array);
/// Gives the last step's result as an array, which the caller destroys. It does
/// not wait, and the next step writes to other memory.
DagplanStatus *dagplanRankGetGpuOutput(DagplanRank *rank, size_t index,
                                       DagplanGpuArray **out);
/// Removes all bindings and drops the last step's results, so that their memory
/// can serve other arrays. The states keep their values.
DagplanStatus *dagplanRankReleaseArrays(DagplanRank *rank);

/// Like `dagplanJobStep`, but returns once the step's last work is queued on
/// the GPUs. It still waits for its messages, for outputs that are bound to the
/// host, and in a job with a profile or a check.
DagplanStatus *dagplanJobSubmit(DagplanJob *job);

#ifdef __cplusplus
}
#endif

#endif
