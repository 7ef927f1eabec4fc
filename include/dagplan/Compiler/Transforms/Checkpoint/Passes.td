#ifndef DAGPLAN_CHECKPOINT_PASSES_TD
#define DAGPLAN_CHECKPOINT_PASSES_TD

include "mlir/Pass/PassBase.td"

def TraceStates : Pass<"dagplan-trace-states", "::mlir::ModuleOp"> {
  let summary = "Records what the graph as written says about checkpoints";
  let description = [{
    Runs after `dagplan-inline-calls` and before any rewriting. It checks the
    states' declarations and the kernels' contracts, and gives each rank a
    `plan.checkpoint` with its states and their writers, the kernels that it
    calls, the dependences from inputs to states, and a hash of the graph.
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
  let summary = "Derives the checkpoint layout, or every reason against one";
  let description = [{
    Runs after `dagplan-allocate`. It completes each rank's `plan.checkpoint`
    with the states' buffers and the inputs' roles. The module gets a
    `plan.checkpoint` with either `layout` or `reasons`. The fields are those
    of plan.json, and `dagplan-verify-plan` derives them again.
  }];
}

#endif
