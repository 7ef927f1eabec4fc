#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::fusion {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Fusion/Passes.h.inc"

} // namespace dagplan::fusion
