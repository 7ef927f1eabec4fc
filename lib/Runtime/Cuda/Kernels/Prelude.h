// The few parts of CUDA C++ that the runtime's kernels use, defined here so
// that clang can compile them without the CUDA Toolkit.

#pragma once

#include "Arguments.h"

#include <__clang_cuda_builtin_vars.h>

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static __attribute__((device, always_inline))

/// Returns the object at an address in global memory.
template <typename T>
DEVICE auto &at(uint64_t address) {
  return *(__attribute__((address_space(1))) T *)address;
}

using namespace dagplan::runtime::gpu;
