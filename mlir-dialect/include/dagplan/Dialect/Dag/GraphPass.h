// The base class of the passes that see a rank as one flat list of nodes.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::dag {

/// Refuses a rank whose groups are formed, since the pass would not see the
/// nodes inside them. `Op` is a rank or a module.
template <typename Op>
class GraphPass : public mlir::OperationPass<Op> {
protected:
  using mlir::OperationPass<Op>::OperationPass;
  using mlir::OperationPass<Op>::canScheduleOn;

  bool canScheduleOn(mlir::Operation *op) const override {
    auto isGrouped = [](mlir::Operation &rank) {
      return bool(groupedMark.of(&rank));
    };
    if (llvm::isa<RankOp>(op)
            ? !isGrouped(*op)
            : llvm::none_of(op->getRegion(0).getOps(), isGrouped))
      return llvm::isa<Op>(op);
    op->emitError() << this->getArgument()
                    << " must run before dagplan-form-groups";
    return false;
  }
};

} // namespace dagplan::dag
