#pragma once

#include "dagplan/Transforms/Fusion/Reads.h"

#include <deque>

namespace dagplan::fusion {

/// What grouping has decided about the ops of one rank.
struct Schedule {
  struct Node {
    mlir::Operation *op = nullptr;
    int64_t part = 0;
    std::optional<int64_t> rowAxis;
    bool isShapeless = false;
    /// For each operand, whether all its tiles must be done before this starts.
    llvm::SmallVector<bool, 8> needsBarrier;
    /// The number of barriers before it in its part.
    int64_t level = 0;
    size_t group = 0;
    /// It is in memory, whatever its later readers choose to do.
    bool isStored = false;
  };

  Node &add(mlir::Operation *op, const Node &like) {
    Node &added = nodes.emplace_back(like);
    added.op = op;
    nodeOfOp[op] = &added;
    return added;
  }
  Node &producerOf(mlir::Value value) const {
    return *nodeOfOp.at(value.getDefiningOp());
  }

  std::deque<Node> nodes;
  llvm::DenseMap<mlir::Operation *, Node *> nodeOfOp;
  /// In the order of execution, and each in topological order.
  std::vector<std::vector<Node *>> groups;
};

/// Gives a group its own copy of a value from an earlier one, wherever that
/// costs less than a trip through memory. Originals may be left unused.
void recomputeAcrossGroups(Schedule &schedule, double storeCost);

} // namespace dagplan::fusion
