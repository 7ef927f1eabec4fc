// Calls the CUDA driver, which is loaded on first use, and turns its status
// codes into exceptions.

#pragma once

#include "dagplan/Runtime/Cuda/Api.h"

namespace dagplan::cuda {

/// Throws an Error such as "cuMemAlloc failed: CUDA_ERROR_OUT_OF_MEMORY".
[[noreturn]] void failCall(const char *symbol, Status status);

/// One function of the driver.
template <typename... Parameters>
struct Call {
  /// Throws an Error that names the call, unless it succeeds.
  void operator()(Parameters... arguments) const {
    check(unchecked(arguments...));
  }
  void check(Status status) const {
    if (status != Status::Success)
      failCall(symbol, status);
  }

  const char *symbol;
  Status (*unchecked)(Parameters...) = nullptr;
};

struct Driver {
#define DAGPLAN_DECLARE_CALL(member, symbol, ...)                              \
  Call<__VA_ARGS__> member{#symbol};
  DAGPLAN_CUDA_CALLS(DAGPLAN_DECLARE_CALL)
#undef DAGPLAN_DECLARE_CALL
};

/// Loads and initialises libcuda.so.1 on first use. Throws an Error if there is
/// no driver or no GPU, and then tries again the next time.
const Driver &driver();

/// Whether this process was forked from one that had loaded the driver. It then
/// lacks the driver's threads and the pinned memory, and every call fails.
bool isForked();

} // namespace dagplan::cuda
