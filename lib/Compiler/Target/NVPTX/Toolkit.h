// Declares the uses of the CUDA Toolkit. Each throws an Error if the file that
// it needs is neither in $CUDA_HOME nor, if that is not set, in a usual place.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::codegen {

/// Returns the bitcode of the math functions that `%`, `//` and complex numbers
/// need.
std::string readLibdevice();

std::string assembleCubin(const std::string &ptx, const std::string &arch);

/// Returns the PTX of `source`. `kernel` is its name in error messages.
std::string compileCudaSource(llvm::StringRef kernel, const std::string &source,
                              const std::string &arch, bool fastMath);

/// Returns the source of an external kernel, followed by a function that has
/// the plan's ABI and the name `cudaEntrySymbol`, and calls the kernel.
std::string withCudaEntry(plan::GpuExternKernelAttr version);
constexpr const char *cudaEntrySymbol = "dagplan_extern_entry";

} // namespace dagplan::codegen
