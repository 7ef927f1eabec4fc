// The passes that lay out the memory of a plan.

#ifndef DAGPLAN_TRANSFORMS_MEMORY_PASSES_TD
#define DAGPLAN_TRANSFORMS_MEMORY_PASSES_TD

include "mlir/Pass/PassBase.td"

def Allocate : Pass<"dagplan-allocate", "::dagplan::plan::RankOp"> {
  let summary = "Give arena and tile buffers their offsets, by lifetime";
  let description = [{
    Buffers that are never in use at the same time can share bytes. On a rank
    with several GPUs, a buffer reuses only pages that are on its own devices.
  }];
}

def SeparateStates : Pass<"dagplan-separate-states", "::dagplan::plan::RankOp"> {
  let summary = "Give a copy of its output to each state that shares one";
  let description = [{
    Adds a `plan.state_copy` and a `plan.copy` at the end of the step for each
    state whose output is also that of an earlier state. The copy is placed as
    the output is.
  }];
}

def PackConstants : Pass<"dagplan-pack-constants", "::dagplan::plan::RankOp"> {
  let summary = "Give each constant its offset in the rank's file of constants";
  let description = [{
    Constants with the same data and placement are stored once. The pass sets
    the rank's `constant_bytes` and, with several GPUs, its `constant_pages`.
  }];
}

def CountPages : Pass<"dagplan-count-pages", "::dagplan::plan::RankOp"> {
  let summary = "Make each placement cover the pages that its buffer touches";
  let description = [{
    Runs when all buffers have offsets. A buffer that one device owns need not
    start on a page, so it can touch one page more than its size suggests.
  }];
}

def CountTraffic : Pass<"dagplan-count-traffic", "::dagplan::plan::RankOp"> {
  let summary = "Estimate the bytes that each group reads and writes";
  let description = [{
    Sets `traffic_bytes` to the total size of the buffers that the group uses,
    apart from those in the tile scratch and from its `untouched_bytes`.
  }];
}

#endif
