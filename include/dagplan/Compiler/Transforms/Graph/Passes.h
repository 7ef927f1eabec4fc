// Declares the passes that work on the graph as written. Passes.td describes
// them.

#pragma once

#include "dagplan/Compiler/Analysis/Materialization.h"
#include "dagplan/Compiler/Analysis/Partition.h"
#include "dagplan/Dialect/Dag/GraphPass.h"

namespace dagplan {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

} // namespace dagplan
