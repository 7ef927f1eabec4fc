#pragma once

#include "Compiler/Target/Common/ObjectCache.h"
#include "dagplan/Compiler/Target/Target.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::codegen {

/// Compiles a graph's C function with $CC or `cc`, into a library of its own,
/// because the functions of two kernels may have one name. Throws an Error.
CompiledKernel compileExternKernel(plan::ExternKernelAttr kernel,
                                   const ObjectCache &cache);

} // namespace dagplan::codegen
