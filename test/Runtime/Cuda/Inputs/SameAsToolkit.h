// Compiles only if the types, calls and constants of Api.h match those of
// cuda.h.

#include "dagplan/Runtime/Cuda/Api.h"

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string_view>
#include <type_traits>

using namespace dagplan::cuda;

// Drivers before CUDA 12 lack the newest versions of these two calls, and
// cuda.h hides the older ones.
#undef cuGraphExecKernelNodeSetParams
std::remove_pointer_t<PFN_cuGraphExecKernelNodeSetParams_v10010>
    cuGraphExecKernelNodeSetParams;
std::remove_pointer_t<PFN_cuStreamGetCaptureInfo_v11030>
    cuStreamGetCaptureInfo_v2;

template <typename T>
struct Theirs {
  using Type = T;
};
template <typename T>
struct Theirs<T *> {
  using Type = typename Theirs<T>::Type *;
};
template <typename T>
struct Theirs<const T> {
  using Type = const typename Theirs<T>::Type;
};
#define STANDS_FOR(ours, theirs)                                               \
  template <>                                                                  \
  struct Theirs<ours> {                                                        \
    using Type = theirs;                                                       \
    static_assert(sizeof(ours) == sizeof(theirs));                             \
  };
STANDS_FOR(Status, CUresult)
STANDS_FOR(ContextHandle, CUcontext)
STANDS_FOR(ModuleHandle, CUmodule)
STANDS_FOR(FunctionHandle, CUfunction)
STANDS_FOR(StreamHandle, CUstream)
STANDS_FOR(EventHandle, CUevent)
STANDS_FOR(GraphHandle, CUgraph)
STANDS_FOR(NodeHandle, CUgraphNode)
STANDS_FOR(CaptureStatus, CUstreamCaptureStatus)
STANDS_FOR(KernelNodeParameters, CUDA_KERNEL_NODE_PARAMS_v1)
STANDS_FOR(ExecutableHandle, CUgraphExec)
STANDS_FOR(DeviceAttribute, CUdevice_attribute)
STANDS_FOR(JitOption, CUjit_option)
STANDS_FOR(CaptureMode, CUstreamCaptureMode)
STANDS_FOR(Granularity, CUmemAllocationGranularity_flags)
STANDS_FOR(AllocationProperties, CUmemAllocationProp)
STANDS_FOR(AccessDescription, CUmemAccessDesc)

template <typename... Parameters>
using Signature = CUresult(typename Theirs<Parameters>::Type...);

// If cuda.h renames a symbol with a macro, that symbol has a newer version,
// which dagplan should call. The exception is cuEventElapsedTime, whose newer
// version drivers before CUDA 12.8 lack.
#define EXPANDED(symbol) std::string_view(#symbol)
#define CHECK_CALL(member, symbol, ...)                                        \
  static_assert(std::is_same_v<decltype(symbol), Signature<__VA_ARGS__>>);     \
  static_assert(EXPANDED(symbol) == #symbol ||                                 \
                std::string_view(#symbol) == "cuEventElapsedTime");
DAGPLAN_CUDA_CALLS(CHECK_CALL)

#define SAME(ours, theirs) static_assert(int(ours) == int(theirs));
SAME(Status::Success, CUDA_SUCCESS)
SAME(Status::OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY)
SAME(Status::NoDevice, CUDA_ERROR_NO_DEVICE)
SAME(Status::NotReady, CUDA_ERROR_NOT_READY)
SAME(DeviceAttribute::Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
SAME(DeviceAttribute::CapabilityMajor,
     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
SAME(DeviceAttribute::CapabilityMinor,
     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
SAME(DeviceAttribute::SupportsVirtualMemory,
     CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
SAME(JitOption::ErrorLog, CU_JIT_ERROR_LOG_BUFFER)
SAME(JitOption::ErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
SAME(CaptureMode::Relaxed, CU_STREAM_CAPTURE_MODE_RELAXED)
SAME(Granularity::Minimum, CU_MEM_ALLOC_GRANULARITY_MINIMUM)
SAME(hostAllocPortable, CU_MEMHOSTALLOC_PORTABLE)
SAME(hostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP)
SAME(CaptureStatus::None, CU_STREAM_CAPTURE_STATUS_NONE)
SAME(CaptureStatus::Active, CU_STREAM_CAPTURE_STATUS_ACTIVE)
SAME(offsetof(KernelNodeParameters, extents),
     offsetof(CUDA_KERNEL_NODE_PARAMS_v1, gridDimX))
SAME(offsetof(KernelNodeParameters, sharedBytes),
     offsetof(CUDA_KERNEL_NODE_PARAMS_v1, sharedMemBytes))
SAME(offsetof(KernelNodeParameters, parameters),
     offsetof(CUDA_KERNEL_NODE_PARAMS_v1, kernelParams))
SAME(streamBlocking, CU_STREAM_DEFAULT)
SAME(streamNonBlocking, CU_STREAM_NON_BLOCKING)
SAME(eventDisableTiming, CU_EVENT_DISABLE_TIMING)
SAME(eventRecordExternal, CU_EVENT_RECORD_EXTERNAL)
SAME(MemoryLocation().type, CU_MEM_LOCATION_TYPE_DEVICE)
SAME(AllocationProperties().type, CU_MEM_ALLOCATION_TYPE_PINNED)
SAME(AccessDescription().flags, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
SAME(offsetof(MemoryLocation, id), offsetof(CUmemLocation, id))
SAME(offsetof(AllocationProperties, location),
     offsetof(CUmemAllocationProp, location))
SAME(offsetof(AllocationProperties, flags),
     offsetof(CUmemAllocationProp, allocFlags))
SAME(offsetof(AccessDescription, flags), offsetof(CUmemAccessDesc, flags))
