#ifndef DAGPLAN_GRAPH_PASSES_TD
#define DAGPLAN_GRAPH_PASSES_TD

include "mlir/Pass/PassBase.td"

class MaterializeStrategyOption : Option<"strategy", "strategy",
    "::dagplan::MaterializeStrategy", "::dagplan::MaterializeStrategy::None",
    "What to store beyond the nodes that must be in memory", [{
      ::llvm::cl::values(
        clEnumValN(::dagplan::MaterializeStrategy::None, "none", "nothing"),
        clEnumValN(::dagplan::MaterializeStrategy::Mpms, "mpms",
                   "nodes with multiple materialized predecessors and successors"))
    }]>;

def MaterializePass : Pass<"dagplan-materialize", "::mlir::ModuleOp"> {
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

def InlineCallsPass : Pass<"dagplan-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Replaces each call by its function's body";
  let description = [{
    Afterwards no `dag.call` or `dag.function` remains, each operand of a
    `dag.extern` has exactly its parameter's type, and no two inputs of a rank
    share a name. A node that replaces another takes over its marks. Recursion is
    refused, and so is a rank whose calls expand to more than `max-ops` ops.
  }];
  let options = [
    Option<"maxOps", "max-ops", "int64_t", "5000000",
           "The most ops that the calls of one rank may expand to">
  ];
}

#endif
