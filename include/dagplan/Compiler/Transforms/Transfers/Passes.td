// The passes that plan how arrays travel between ranks.

#ifndef DAGPLAN_TRANSFER_PASSES_TD
#define DAGPLAN_TRANSFER_PASSES_TD

include "dagplan/Dialect/Dag/GraphPass.td"

def ResolveLayouts : GraphPass<"dagplan-resolve-layouts"> {
  let summary = "Checks the nodes' layouts, and moves them to the messages";
  let description = [{
    Runs on the graph as written, and consumes `dag.layout` and `dag.staging`.
    A send or receive whose array has layout tiles gets `dag.end_tile`, and so
    does one of a slice that cuts no tile of such an array. A send that chooses
    its staging gets `dag.staging_tile`, which is empty for the dense layout.
  }];
}

def TileMessages : RankPass<"dagplan-tile-messages"> {
  let summary = "Lets kernels write and read a message's tiled layout";
  let description = [{
    Applies to a send with a `dag.end_tile` whose array a map computes, and to
    such a receive if only maps read it. The op gets an array whose axes are the
    grid of tiles and then the tile, and keeps its old shape as
    `plan.whole_shape`. A map converts between the two forms, and can later be
    inlined. No pass that merges or folds nodes may follow.
  }];
  let dependentDialects = ["::dagplan::plan::PlanDialect"];
}

def LevelApart : GraphPass<"dagplan-level-apart"> {
  let summary = "Gives batches to the messages of a rank that is planned apart";
  let description = [{
    Takes the place of `dagplan-match-messages`, and sets `dag.apart_world_size`
    and `plan.summary` on the module. Given the summaries of all other ranks, it
    matches the messages, proves that they have no cycle, and gives the batches
    that planning the whole job would give. Without them, it orders the sends by
    how many receives they wait for, and the proof is left to the start of a run.
  }];
  let dependentDialects = ["::dagplan::plan::PlanDialect"];
  let options = [
    ListOption<"summaries", "summaries", "std::string",
               "The folders of the other ranks' plans, each planned apart">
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
           "Arrays lie on GPUs, unless a host kernel or a message wrote them">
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
