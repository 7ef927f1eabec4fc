// Declares the target for NVIDIA's GPUs, whose kernels are PTX files.

#pragma once

#include "dagplan/Compiler/Target/Registry.h"

namespace dagplan::codegen {

/// Throws an Error unless `spec.gpuArch` is sm_75 or a later architecture.
std::unique_ptr<Target> createNvptxTarget(const TargetSpec &spec,
                                          Architecture host);

} // namespace dagplan::codegen
