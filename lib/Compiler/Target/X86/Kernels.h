#pragma once

#include "KernelFunction.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::codegen {

void emitLoopKernel(KernelFunction &function, plan::LoopKernelAttr kernel);
void emitPrefetchKernel(KernelFunction &function,
                        plan::PrefetchKernelAttr kernel);
void emitTransposeKernel(KernelFunction &function,
                         plan::TransposeKernelAttr kernel);

} // namespace dagplan::codegen
