// The passes that work on the graph as written: storage, calls, messages and parts.

#ifndef DAGPLAN_GRAPH_PASSES_TD
#define DAGPLAN_GRAPH_PASSES_TD

include "dagplan/Dialect/Dag/GraphPass.td"

class MaterializeStrategyOption : Option<"strategy", "strategy",
    "::dagplan::MaterializeStrategy", "::dagplan::MaterializeStrategy::None",
    "What to store beyond the nodes that must be in memory", [{
      ::llvm::cl::values(
        clEnumValN(::dagplan::MaterializeStrategy::None, "none", "nothing"),
        clEnumValN(::dagplan::MaterializeStrategy::Mpms, "mpms",
                   "nodes with multiple materialized predecessors and successors"))
    }]>;

def MaterializePass : GraphPass<"dagplan-materialize"> {
  let summary = "Marks the nodes that are in memory";
  let description = [{
    Sets `dag.materialized` to the reasons on each such node, and removes it from
    the others. The rules are for the graph as written, so this runs before any
    rewriting. The answer is checked as by `dagplan-check-materialized`.
  }];
  let options = [MaterializeStrategyOption<>];
}

def CheckMaterializedPass
    : Pass<"dagplan-check-materialized", "::mlir::ModuleOp"> {
  let summary = "Checks that exactly a strategy's nodes are marked";
  let options = [MaterializeStrategyOption<>];
}

def InlineCallsPass : GraphPass<"dagplan-inline-calls"> {
  let summary = "Replaces each call by its function's body";
  let description = [{
    Afterwards no `dag.call` or `dag.function` remains, each operand of a
    `dag.extern` has exactly its parameter's type, and no two inputs of a rank
    share a name. A node that replaces another takes over its marks. Recursion is
    refused, and so is a rank whose calls expand to more than `max-ops` ops.
  }];
  let options = [
    Option<"maxOps", "max-ops", "int64_t", "5000000",
           "The most ops that the calls of one rank may expand to">,
    Option<"callSites", "call-sites", "bool", "false",
           "Add the location of the call to those of the inlined ops">
  ];
}

def MatchMessagesPass : GraphPass<"dagplan-match-messages"> {
  let summary = "Pairs sends with receives, and proves that they form no cycle";
  let description = [{
    Needs every rank of the world. Sets `dag.batch` on both ends of each message:
    0 if the send depends on no receive, and otherwise one more than the highest
    batch that it depends on. On the graph as written these are pytato's batches,
    and they stay valid under any rewrite that adds no dependence.
  }];
}

class PartitionModeOption : Option<"mode", "mode", "::dagplan::PartitionMode",
    "::dagplan::PartitionMode::Overlap", "How to cut the step into parts", [{
      ::llvm::cl::values(
        clEnumValN(::dagplan::PartitionMode::Overlap, "overlap",
                   "compute while messages travel"),
        clEnumValN(::dagplan::PartitionMode::Pytato, "pytato",
                   "one part for each batch"))
    }]>;

def PartitionPass : GraphPass<"dagplan-partition"> {
  let summary = "Cuts each rank's step into parts at its messages";
  let description = [{
    Sets `dag.part` on every op, and sorts the ops by it. A part waits for its
    receives first, and starts its sends last. Messages must have their batches,
    and no send may have a second operand. The answer is checked as by
    `dagplan-check-partition`.
  }];
  let options = [PartitionModeOption<>];
}

def CheckPartitionPass : Pass<"dagplan-check-partition", "::mlir::ModuleOp"> {
  let summary = "Checks that the parts run in order and cannot deadlock";
  let options = [PartitionModeOption<>];
}

def PrintStatistics : Pass<"dagplan-print-statistics", "::mlir::ModuleOp"> {
  let summary = "Count ops, stored nodes, instructions and kernels on stderr";
  let description = [{
    Release builds of MLIR have `--mlir-pass-statistics` compiled out.
  }];
  let options = [Option<"after", "after", "std::string", "",
                        "What the heading names as having run">];
}

#endif
