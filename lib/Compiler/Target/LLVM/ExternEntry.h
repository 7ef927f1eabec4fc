#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

/// The source of an external kernel, followed by a function with the plan's ABI
/// that calls it. The compiler then checks the call against the real prototype.
/// The entry that a graph names has been checked to be an identifier.
namespace dagplan::codegen {

std::string withCEntry(plan::ExternKernelAttr kernel);
/// It holds the kernel's name, for reports of where a rank is.
std::string cEntrySymbol(plan::ExternKernelAttr kernel);

std::string withCudaEntry(plan::CudaKernelAttr version);
constexpr const char *cudaEntrySymbol = "dagplan_extern_entry";

} // namespace dagplan::codegen
