// The part of the CUDA driver API that dagplan calls, declared here so that
// dagplan builds without the Toolkit. A test compares all of it with cuda.h.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace dagplan::cuda {

enum class Status : uint32_t {
  Success = 0,
  OutOfMemory = 2,
  NoDevice = 100,
  NotReady = 600,
};

using DeviceHandle = int;
using DevicePointer = unsigned long long;
using PhysicalHandle = unsigned long long;
using ContextHandle = struct OpaqueContext *;
using ModuleHandle = struct OpaqueModule *;
using FunctionHandle = struct OpaqueFunction *;
using StreamHandle = struct OpaqueStream *;
using EventHandle = struct OpaqueEvent *;
using GraphHandle = struct OpaqueGraph *;
using NodeHandle = struct OpaqueNode *;
using ExecutableHandle = struct OpaqueExecutable *;

enum class DeviceAttribute : uint32_t {
  Multiprocessors = 16,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  SupportsVirtualMemory = 102,
};
enum class JitOption : uint32_t { ErrorLog = 5, ErrorLogBytes = 6 };
enum class CaptureMode : uint32_t { Relaxed = 2 };
enum class CaptureStatus : uint32_t { None = 0, Active = 1 };
enum class Granularity : uint32_t { Minimum = 0 };

constexpr unsigned hostAllocPortable = 1, hostAllocDeviceMap = 2;
constexpr unsigned streamBlocking = 0, streamNonBlocking = 1;
constexpr unsigned eventDisableTiming = 2;
/// Makes the recording of an event a node of the graph that is being captured.
constexpr unsigned eventRecordExternal = 1;

/// The default type means a device.
struct MemoryLocation {
  uint32_t type = 1;
  DeviceHandle id = 0;
};

/// The defaults ask for pinned memory that no other process shares.
struct AllocationProperties {
  uint32_t type = 1, requestedHandleTypes = 0;
  MemoryLocation location;
  void *windowsMetadata = nullptr;
  std::array<unsigned char, 8> flags{};
};

/// The default flags allow reading and writing.
struct AccessDescription {
  MemoryLocation location;
  uint32_t flags = 3;
};

/// This is the first version of the struct, which all drivers take.
struct KernelNodeParameters {
  FunctionHandle function;
  /// These are the three extents of the grid, and then those of a block.
  std::array<unsigned, 6> extents;
  unsigned sharedBytes;
  void **parameters, **extra;
};

/// CALL(member of Driver, exported symbol, parameters...). All return a Status.
#define DAGPLAN_CUDA_CALLS(CALL)                                               \
  CALL(init, cuInit, unsigned)                                                 \
  CALL(getErrorName, cuGetErrorName, Status, const char **)                    \
  CALL(deviceGetCount, cuDeviceGetCount, int *)                                \
  CALL(deviceGet, cuDeviceGet, DeviceHandle *, int)                            \
  CALL(deviceGetName, cuDeviceGetName, char *, int, DeviceHandle)              \
  CALL(deviceGetAttribute, cuDeviceGetAttribute, int *, DeviceAttribute,       \
       DeviceHandle)                                                           \
  CALL(deviceCanAccessPeer, cuDeviceCanAccessPeer, int *, DeviceHandle,        \
       DeviceHandle)                                                           \
  CALL(primaryCtxRetain, cuDevicePrimaryCtxRetain, ContextHandle *,            \
       DeviceHandle)                                                           \
  CALL(primaryCtxRelease, cuDevicePrimaryCtxRelease_v2, DeviceHandle)          \
  CALL(ctxPushCurrent, cuCtxPushCurrent_v2, ContextHandle)                     \
  CALL(ctxPopCurrent, cuCtxPopCurrent_v2, ContextHandle *)                     \
  CALL(ctxSynchronize, cuCtxSynchronize)                                       \
  CALL(memGetInfo, cuMemGetInfo_v2, size_t *, size_t *)                        \
  CALL(memAlloc, cuMemAlloc_v2, DevicePointer *, size_t)                       \
  CALL(memFree, cuMemFree_v2, DevicePointer)                                   \
  CALL(memHostAlloc, cuMemHostAlloc, void **, size_t, unsigned)                \
  CALL(memFreeHost, cuMemFreeHost, void *)                                     \
  CALL(memcpyAsync, cuMemcpyAsync, DevicePointer, DevicePointer, size_t,       \
       StreamHandle)                                                           \
  CALL(memsetAsync, cuMemsetD8Async, DevicePointer, unsigned char, size_t,     \
       StreamHandle)                                                           \
  CALL(memGetAllocationGranularity, cuMemGetAllocationGranularity, size_t *,   \
       const AllocationProperties *, Granularity)                              \
  CALL(memAddressReserve, cuMemAddressReserve, DevicePointer *, size_t,        \
       size_t, DevicePointer, unsigned long long)                              \
  CALL(memAddressFree, cuMemAddressFree, DevicePointer, size_t)                \
  CALL(memCreate, cuMemCreate, PhysicalHandle *, size_t,                       \
       const AllocationProperties *, unsigned long long)                       \
  CALL(memRelease, cuMemRelease, PhysicalHandle)                               \
  CALL(memMap, cuMemMap, DevicePointer, size_t, size_t, PhysicalHandle,        \
       unsigned long long)                                                     \
  CALL(memUnmap, cuMemUnmap, DevicePointer, size_t)                            \
  CALL(memSetAccess, cuMemSetAccess, DevicePointer, size_t,                    \
       const AccessDescription *, size_t)                                      \
  CALL(moduleLoad, cuModuleLoadDataEx, ModuleHandle *, const void *, unsigned, \
       JitOption *, void **)                                                   \
  CALL(moduleUnload, cuModuleUnload, ModuleHandle)                             \
  CALL(moduleGetFunction, cuModuleGetFunction, FunctionHandle *, ModuleHandle, \
       const char *)                                                           \
  CALL(launchKernel, cuLaunchKernel, FunctionHandle, unsigned, unsigned,       \
       unsigned, unsigned, unsigned, unsigned, unsigned, StreamHandle,         \
       void **, void **)                                                       \
  CALL(streamCreate, cuStreamCreate, StreamHandle *, unsigned)                 \
  CALL(streamDestroy, cuStreamDestroy_v2, StreamHandle)                        \
  CALL(streamSynchronize, cuStreamSynchronize, StreamHandle)                   \
  CALL(streamQuery, cuStreamQuery, StreamHandle)                               \
  CALL(streamWaitEvent, cuStreamWaitEvent, StreamHandle, EventHandle,          \
       unsigned)                                                               \
  CALL(streamBeginCapture, cuStreamBeginCapture_v2, StreamHandle, CaptureMode) \
  CALL(streamEndCapture, cuStreamEndCapture, StreamHandle, GraphHandle *)      \
  CALL(streamGetCaptureInfo, cuStreamGetCaptureInfo_v2, StreamHandle,          \
       CaptureStatus *, uint64_t *, GraphHandle *, const NodeHandle **,        \
       size_t *)                                                               \
  CALL(eventCreate, cuEventCreate, EventHandle *, unsigned)                    \
  CALL(eventDestroy, cuEventDestroy_v2, EventHandle)                           \
  CALL(eventRecord, cuEventRecordWithFlags, EventHandle, StreamHandle,         \
       unsigned)                                                               \
  CALL(eventQuery, cuEventQuery, EventHandle)                                  \
  CALL(eventSynchronize, cuEventSynchronize, EventHandle)                      \
  CALL(eventElapsedTime, cuEventElapsedTime, float *, EventHandle,             \
       EventHandle)                                                            \
  CALL(graphDestroy, cuGraphDestroy, GraphHandle)                              \
  CALL(graphInstantiate, cuGraphInstantiateWithFlags, ExecutableHandle *,      \
       GraphHandle, unsigned long long)                                        \
  CALL(graphSetKernelNode, cuGraphExecKernelNodeSetParams, ExecutableHandle,   \
       NodeHandle, const KernelNodeParameters *)                               \
  CALL(graphLaunch, cuGraphLaunch, ExecutableHandle, StreamHandle)             \
  CALL(graphExecDestroy, cuGraphExecDestroy, ExecutableHandle)

} // namespace dagplan::cuda
