#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::memory {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Memory/Passes.h.inc"

} // namespace dagplan::memory
