// The passes that lay out the memory of a plan.

#ifndef DAGPLAN_TRANSFORMS_MEMORY_PASSES_TD
#define DAGPLAN_TRANSFORMS_MEMORY_PASSES_TD

include "mlir/Pass/PassBase.td"

def Allocate : Pass<"dagplan-allocate", "::dagplan::plan::RankOp"> {
  let summary = "Give arena and tile buffers their offsets, by lifetime";
}

#endif
