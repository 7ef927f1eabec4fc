// Records the materialization analysis as marks, which survive the rewriting of
// the graph, and checks such marks.

#include "dagplan/Compiler/Transforms/Graph/Passes.h"

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/IR/Threading.h"

using namespace mlir;

namespace dagplan {

#define GEN_PASS_DEF_MATERIALIZEPASS
#define GEN_PASS_DEF_CHECKMATERIALIZEDPASS
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

namespace {

SmallVector<Operation *> graphsOf(ModuleOp module) {
  SmallVector<Operation *> graphs;
  for (Operation &op : module)
    if (op.hasTrait<dag::HoldsGraph>())
      graphs.push_back(&op);
  return graphs;
}

void mark(Operation *graph, const Materialization &materialization) {
  Builder builder(graph);
  for (Operation &op : graph->getRegion(0).front()) {
    if (materialization.contains(&op))
      dag::materializedMark.set(
          &op, builder.getStrArrayAttr(llvm::map_to_vector(
                   materialization.reasonsOf(&op), reasonName)));
    else
      dag::materializedMark.take(&op);
  }
}

LogicalResult checkMarks(Operation *graph, MaterializeStrategy strategy) {
  return checkMaterialization(
      graph->getRegion(0).front(), strategy, [](Operation *op) {
        return static_cast<bool>(dag::materializedMark.of(op));
      });
}

struct MaterializePass : impl::MaterializePassBase<MaterializePass> {
  using Base::Base;

  void runOnOperation() override {
    // The manager of each graph is made here, since that is not thread-safe.
    SmallVector<std::pair<Operation *, AnalysisManager>> graphs;
    for (Operation *graph : graphsOf(getOperation()))
      graphs.emplace_back(graph, getAnalysisManager().nest(graph));
    markAnalysesPreserved<Materialization, MpmsMaterialization>();
    if (failed(failableParallelForEach(&getContext(), graphs, [&](auto graph) {
          mark(graph.first, Materialization::get(graph.second, strategy));
          return checkMarks(graph.first, strategy);
        })))
      signalPassFailure();
  }
};

struct CheckMaterializedPass
    : impl::CheckMaterializedPassBase<CheckMaterializedPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(failableParallelForEach(
            &getContext(), graphsOf(getOperation()), [&](Operation *graph) {
              return dag::checkUngrouped(graph, [&](Operation *flat) {
                return checkMarks(flat, strategy);
              });
            })))
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan
