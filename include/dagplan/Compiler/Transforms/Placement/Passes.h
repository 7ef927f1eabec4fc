// Declares the passes that spread a rank over its GPUs. Passes.td describes
// them.

#pragma once

#include "dagplan/Dialect/Dag/GraphPass.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::placement {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Placement/Passes.h.inc"

} // namespace dagplan::placement
