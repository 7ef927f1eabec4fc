#pragma once

#include "Compiler/Target/LLVM/KernelFiles.h"
#include "Compiler/Target/LLVM/ObjectCache.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::codegen {

/// Compiles a graph's C function with $CC or `cc`, into a library of its own,
/// because the functions of two kernels may have one name. Throws an Error.
KernelFiles compileExternKernel(plan::ExternKernelAttr kernel,
                                const ObjectCache &cache);

} // namespace dagplan::codegen
