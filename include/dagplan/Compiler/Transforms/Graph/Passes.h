#pragma once

#include "dagplan/Compiler/Analysis/Materialization.h"
#include "dagplan/Compiler/Analysis/Partition.h"
#include "dagplan/Dialect/Dag/GraphPass.h"

/// The passes that work on whole graphs. Passes.td describes them.
namespace dagplan {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

} // namespace dagplan
