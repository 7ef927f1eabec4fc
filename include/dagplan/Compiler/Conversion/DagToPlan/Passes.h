#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::conversion {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Conversion/DagToPlan/Passes.h.inc"

} // namespace dagplan::conversion
