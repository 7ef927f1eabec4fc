// The base class of the passes that see a rank as one flat list of nodes.

#pragma once

#include "dagplan/Dialect/Dag/Groups.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::dag {

/// `Op` is a rank or a module.
template <typename Op>
class GraphPass : public mlir::OperationPass<Op> {
protected:
  using mlir::OperationPass<Op>::OperationPass;

  /// Dissolves any groups first. The pass would not see the nodes inside them,
  /// and its changes could make their tiles depend on each other.
  Op getOperation() {
    Op op = mlir::OperationPass<Op>::getOperation();
    if constexpr (std::is_same_v<Op, RankOp>)
      dissolveGroups(op);
    else
      llvm::for_each(op.template getOps<RankOp>(), dissolveGroups);
    return op;
  }
};

} // namespace dagplan::dag
