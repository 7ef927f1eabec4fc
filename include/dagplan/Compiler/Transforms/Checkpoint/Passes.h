// Declares the passes that derive checkpoint layouts. Passes.td describes them.

#pragma once

#include "dagplan/Dialect/Dag/GraphPass.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::checkpoint {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Checkpoint/Passes.h.inc"

} // namespace dagplan::checkpoint
