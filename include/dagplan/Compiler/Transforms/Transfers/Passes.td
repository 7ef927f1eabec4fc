#ifndef DAGPLAN_TRANSFER_PASSES_TD
#define DAGPLAN_TRANSFER_PASSES_TD

include "mlir/Pass/PassBase.td"

def ResolveLayouts : Pass<"dagplan-resolve-layouts", "::mlir::ModuleOp"> {
  let summary = "Checks the nodes' layouts, and moves them to the messages";
  let description = [{
    Runs on the graph as written, and consumes `dag.layout` and `dag.staging`.
    A send or receive whose array is made of whole tiles gets `dag.end_tile`;
    that includes a slice of a tiled array that cuts no tile. A send that chose
    its staging gets `dag.staging_tile`, which is empty for dense.
  }];
}

def TileMessages : Pass<"dagplan-tile-messages", "::dagplan::dag::RankOp"> {
  let summary = "Lets kernels write and read a message's tiled layout";
  let description = [{
    A send of a map with a `dag.end_tile`, or such a receive that only maps read,
    gets an array whose axes are the grid of tiles and then the tile, and its old
    shape as `plan.whole_shape`. The maps between the two forms can be inlined.
    No pass that merges or folds nodes may follow.
  }];
}

def LevelApart : Pass<"dagplan-level-apart", "::mlir::ModuleOp"> {
  let summary = "Gives batches to the messages of one rank that is alone";
  let description = [{
    Takes the place of `dagplan-match-messages`, and sets `dag.apart_world_size`
    on the module. With the summaries of all other ranks it matches the messages,
    proves them free of cycles and gives the same batches. Without, it orders the
    sends by how many receives they wait for, and start-up has to prove the rest.
  }];
  let options = [
    ListOption<"summaries", "summaries", "std::string",
               "The folders of the other ranks' plans, made apart">
  ];
}

def PlanTransfers : Pass<"dagplan-plan-transfers", "::mlir::ModuleOp"> {
  let summary = "Turns sends and receives into records, messages and waits";
  let description = [{
    Replaces each `plan.send` and `plan.recv`. All receives are posted as the
    step begins, and all sends are waited for as it ends.
  }];
  let options = [
    Option<"coalesceBytes", "coalesce-bytes", "int64_t", "1 << 20",
           "The most bytes of a combined message; 0 combines nothing">,
    Option<"relayFanout", "relay-fanout", "int64_t", "0",
           "The most ranks to which one rank sends one array; 0 for no limit">,
    Option<"onGpus", "on-gpus", "bool", "false",
           "Only what a host kernel wrote or a message brought is staged already">
  ];
}

def VerifyPlan : Pass<"dagplan-verify-plan", "::mlir::ModuleOp"> {
  let summary = "Checks an allocated plan as loading it would";
  let description = [{
    Covers the rules that span ops and ranks: lifetimes, staging, the agreement
    of both ends of each transfer, and freedom from deadlock.
  }];
}

#endif
