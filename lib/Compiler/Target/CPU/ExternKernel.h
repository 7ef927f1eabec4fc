// Declares the compilation of the C kernels that a graph carries.

#pragma once

#include "Compiler/Target/Common/ObjectCache.h"
#include "dagplan/Compiler/Target/Target.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::codegen {

/// Compiles a graph's C function with $CC, or else with `cc` or GNU's cross
/// compiler. It gets a library of its own, because the functions of two kernels
/// may have the same name. Throws an Error.
CompiledKernel compileExternKernel(plan::ExternKernelAttr kernel,
                                   Architecture architecture,
                                   const ObjectCache &cache);

} // namespace dagplan::codegen
