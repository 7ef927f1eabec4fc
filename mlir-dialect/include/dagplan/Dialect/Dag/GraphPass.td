// Declares a pass that runs before groups are formed. See GraphPass.h.

#ifndef DAGPLAN_DAG_GRAPH_PASS_TD
#define DAGPLAN_DAG_GRAPH_PASS_TD

include "mlir/Pass/PassBase.td"

class GraphPass<string flag> : PassBase<flag, "::dagplan::dag::GraphPass<::mlir::ModuleOp>">;

// It runs on all ranks in parallel.
class RankPass<string flag> : PassBase<flag, "::dagplan::dag::GraphPass<::dagplan::dag::RankOp>">;

#endif
