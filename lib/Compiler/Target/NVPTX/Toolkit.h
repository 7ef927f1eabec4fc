#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

/// The parts of the CUDA Toolkit, under $CUDA_HOME or /usr/local/cuda. Only
/// some plans need each, and a part that is missing is an Error.
namespace dagplan::codegen {

/// The bitcode of the math functions that `%`, `//` and complex numbers need.
std::string readLibdevice();

std::string assembleCubin(const std::string &ptx, const std::string &arch);

/// Gives PTX. `kernel` is a name for messages.
std::string compileCudaSource(llvm::StringRef kernel, const std::string &source,
                              const std::string &arch, bool fastMath);

/// Returns the source of an external kernel, followed by a function that has
/// the plan's ABI and the name `cudaEntrySymbol`, and calls the kernel.
std::string withCudaEntry(plan::CudaKernelAttr version);
constexpr const char *cudaEntrySymbol = "dagplan_extern_entry";

} // namespace dagplan::codegen
