// Declares the target for AArch64 processors.

#pragma once

#include "Compiler/Target/CPU/CpuFamily.h"

namespace dagplan::codegen {

extern const CpuFamily aarch64Family;

} // namespace dagplan::codegen
