#pragma once

#include "dagplan/Compiler/Target/Target.h"

#include "llvm/ADT/StringRef.h"

/// The parts of the CUDA Toolkit, under $CUDA_HOME or /usr/local/cuda. Only
/// some plans need each, and a part that is missing is an Error.
namespace dagplan::codegen {

/// The bitcode of the math functions that `%`, `//` and complex numbers need.
std::string readLibdevice();

std::string assembleCubin(const std::string &ptx, const std::string &arch);

/// Gives PTX. `kernel` is a name for messages.
std::string compileCudaSource(llvm::StringRef kernel, const std::string &source,
                              const GpuTarget &gpu);

} // namespace dagplan::codegen
