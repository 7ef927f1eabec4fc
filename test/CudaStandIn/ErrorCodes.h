// The driver's error codes, and the exception by which a simulated call returns
// one.

#pragma once

#include "dagplan/Runtime/Cuda/Api.h"

#include <string>

namespace standin {

using namespace dagplan::cuda;

/// CODE(name here, name in cuda.h, number).
#define STAND_IN_CODES(CODE)                                                   \
  CODE(Success, CUDA_SUCCESS, 0)                                               \
  CODE(InvalidValue, CUDA_ERROR_INVALID_VALUE, 1)                              \
  CODE(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                               \
  CODE(NotInitialized, CUDA_ERROR_NOT_INITIALIZED, 3)                          \
  CODE(NoDevice, CUDA_ERROR_NO_DEVICE, 100)                                    \
  CODE(InvalidDevice, CUDA_ERROR_INVALID_DEVICE, 101)                          \
  CODE(InvalidContext, CUDA_ERROR_INVALID_CONTEXT, 201)                        \
  CODE(NoBinary, CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                            \
  CODE(InvalidPtx, CUDA_ERROR_INVALID_PTX, 218)                                \
  CODE(NewerPtx, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                      \
  CODE(InvalidHandle, CUDA_ERROR_INVALID_HANDLE, 400)                          \
  CODE(IllegalState, CUDA_ERROR_ILLEGAL_STATE, 401)                            \
  CODE(NotFound, CUDA_ERROR_NOT_FOUND, 500)                                    \
  CODE(NotReady, CUDA_ERROR_NOT_READY, 600)                                    \
  CODE(LaunchFailed, CUDA_ERROR_LAUNCH_FAILED, 719)                            \
  CODE(NotSupported, CUDA_ERROR_NOT_SUPPORTED, 801)                            \
  CODE(CaptureUnsupported, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)         \
  CODE(CaptureInvalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901)         \
  CODE(CaptureMerge, CUDA_ERROR_STREAM_CAPTURE_MERGE, 902)                     \
  CODE(CaptureUnmatched, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, 903)             \
  CODE(CaptureUnjoined, CUDA_ERROR_STREAM_CAPTURE_UNJOINED, 904)               \
  CODE(CaptureIsolation, CUDA_ERROR_STREAM_CAPTURE_ISOLATION, 905)             \
  CODE(CapturedEvent, CUDA_ERROR_CAPTURED_EVENT, 907)                          \
  CODE(Unknown, CUDA_ERROR_UNKNOWN, 999)

enum class Code : uint32_t {
#define STAND_IN_ENUMERATE(name, official, number) name = (number),
  STAND_IN_CODES(STAND_IN_ENUMERATE)
#undef STAND_IN_ENUMERATE
};

/// Ends a call with an error code. A reason means that the caller broke a rule.
/// Without one, the error is one that a correct program can get too.
struct Refusal {
  Code code;
  std::string reason;
};

inline void require(bool rule, Code code, const char *reason = "") {
  if (!rule)
    throw Refusal{code, reason};
}

} // namespace standin
