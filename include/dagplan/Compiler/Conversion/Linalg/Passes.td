// The passes that convert a graph to and from linalg on tensors.

#ifndef DAGPLAN_UPSTREAM_PASSES_TD
#define DAGPLAN_UPSTREAM_PASSES_TD

include "dagplan/Dialect/Dag/GraphPass.td"

def ConvertToLinalg : GraphPass<"dagplan-convert-to-linalg"> {
  let summary = "Turn each rank of maps into a function of linalg on tensors";
  let description = [{
    Runs after `dagplan-lower-to-maps`; the pipeline `dagplan-to-linalg` has all
    that it needs. Rank r becomes `func.func @rank<r>`, whose arguments and
    results have their names in `dag.name`. Integers become signless. A failed
    check is a `cf.assert`. Messages and external kernels are refused.
  }];
}

def ConvertFromLinalg : Pass<"dagplan-convert-from-linalg", "::mlir::ModuleOp"> {
  let summary = "Turn a function of static linalg on tensors into a rank";
  let description = [{
    Each structured op becomes a `dag.map`. Inputs and outputs are named by
    `dag.name`, or else `arg<k>` and `result<k>`. Integers are read as signed.
  }];
  let dependentDialects = ["::dagplan::dag::DagDialect"];
  let options = [Option<"function", "function", "std::string", "",
                        "The function to convert, if there are several">];
}

#endif
