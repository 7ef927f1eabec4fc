#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

/// The passes that derive checkpoint layouts. Passes.td describes them.
namespace dagplan::checkpoint {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h.inc"

} // namespace dagplan::checkpoint
