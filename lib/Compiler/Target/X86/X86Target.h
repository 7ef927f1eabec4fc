// Declares the target for x86-64 processors.

#pragma once

#include "Compiler/Target/CPU/CpuFamily.h"

namespace dagplan::codegen {

extern const CpuFamily x86Family;

} // namespace dagplan::codegen
