#pragma once

#include "Compiler/Target/LLVM/KernelFiles.h"
#include "Compiler/Target/LLVM/ObjectCache.h"

namespace dagplan::codegen {

/// The PTX, and any cubin, of a device kernel or a CUDA kernel.
KernelFiles compileCudaKernel(mlir::Attribute kernel, const GpuTarget &gpu,
                              const ObjectCache &cache);

} // namespace dagplan::codegen
