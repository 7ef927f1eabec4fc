#include "dagplan/Compiler/Transforms/Graph/Passes.h"

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/IR/Threading.h"

using namespace mlir;

namespace dagplan {

#define GEN_PASS_DEF_MATERIALIZEPASS
#define GEN_PASS_DEF_CHECKMATERIALIZEDPASS
#include "dagplan/Compiler/Transforms/Graph/Passes.h.inc"

namespace {

LogicalResult forEachBody(ModuleOp module,
                          function_ref<LogicalResult(Block &)> action) {
  SmallVector<Block *> bodies;
  for (Operation &op : *module.getBody())
    if (isa<dag::RankOp, dag::FunctionOp>(op))
      bodies.push_back(&op.getRegion(0).front());
  return failableParallelForEach(module.getContext(), bodies,
                                 [&](Block *body) { return action(*body); });
}

void mark(Block &body, MaterializeStrategy strategy) {
  Builder builder(body.getParentOp());
  StringAttr name = builder.getStringAttr(dag::materializedAttrName);
  Materialization materialization(body, strategy);
  for (Operation &op : body) {
    if (materialization.contains(&op))
      op.setDiscardableAttr(name,
                            builder.getStrArrayAttr(llvm::map_to_vector(
                                materialization.reasonsOf(&op), reasonName)));
    else if (op.getDiscardableAttr(name))
      op.removeDiscardableAttr(name);
  }
}

LogicalResult checkMarks(Block &body, MaterializeStrategy strategy) {
  return checkMaterialization(body, strategy, [](Operation *op) {
    return static_cast<bool>(op->getDiscardableAttr(dag::materializedAttrName));
  });
}

struct MaterializePass : impl::MaterializePassBase<MaterializePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachBody(getOperation(), [&](Block &body) {
          mark(body, strategy);
          return checkMarks(body, strategy);
        })))
      signalPassFailure();
  }
};

struct CheckMaterializedPass
    : impl::CheckMaterializedPassBase<CheckMaterializedPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    if (failed(forEachBody(getOperation(), [&](Block &body) {
          return checkMarks(body, strategy);
        })))
      signalPassFailure();
  }
};

} // namespace
} // namespace dagplan
