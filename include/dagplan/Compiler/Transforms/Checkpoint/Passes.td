// The passes that work out what a checkpoint must hold.

#ifndef DAGPLAN_CHECKPOINT_PASSES_TD
#define DAGPLAN_CHECKPOINT_PASSES_TD

include "dagplan/Dialect/Dag/GraphPass.td"

def TraceStates : GraphPass<"dagplan-trace-states"> {
  let summary = "Records what the graph as written says about checkpoints";
  let description = [{
    Runs after `dagplan-inline-calls` and before any rewriting. It checks the
    states' declarations and the kernels' contracts, and gives each rank a
    `plan.rank_checkpoint`. That lists the states and the nodes that write them,
    the kernels that the rank calls, the dependences from inputs to states, and
    a hash of the graph.
  }];
  let dependentDialects = ["::dagplan::plan::PlanDialect"];
  let options = [
    Option<"target", "target", "std::string", "\"cpu\"",
           "With cuda, the cuda version of a kernel is selected if it has one">,
    Option<"budget", "budget", "int64_t", "0",
           "The most bytes of snapshot memory on each rank">
  ];
}

def DeriveCheckpoint : Pass<"dagplan-derive-checkpoint", "::mlir::ModuleOp"> {
  let summary = "Derives the checkpoint layout, or every reason why there is none";
  let description = [{
    Runs after `dagplan-allocate`. It completes each rank's `checkpoint` with the
    states' buffers and the inputs' roles. The module gets a `plan.checkpoint`
    with either a `layout` or the `reasons` why there is none.
    `dagplan-verify-plan` derives both again, and compares them.
  }];
}

#endif
