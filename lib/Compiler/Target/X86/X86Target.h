// Declares the target for x86-64 processors.

#pragma once

#include "dagplan/Compiler/Target/Registry.h"

namespace dagplan::codegen {

/// Throws an Error unless `spec.cpu` is "native" or an x86-64 processor.
std::unique_ptr<Target> createX86Target(const TargetSpec &spec);

} // namespace dagplan::codegen
