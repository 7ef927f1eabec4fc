// Records which nodes of the graph as written an op works for, so that a
// profile can divide a kernel's time among them.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "llvm/ADT/MapVector.h"

namespace dagplan::dag {

/// Adds up the work that is done for each node. A pass that merges the work of
/// several ops into one adds their locations here, and attaches the sum to the
/// location of the op that remains.
class NodeShares {
public:
  /// An op keeps only this many of its costliest nodes, so that the lists
  /// cannot grow with the graph as passes copy them.
  static constexpr size_t maxNodesOfMap = 128;

  /// Adds `cost`, divided among the nodes as the work of an op at `location`
  /// is.
  void add(mlir::Location location, double cost);
  /// Adds `cost`, divided among the nodes as `other` is.
  void add(const NodeShares &other, double cost);

  void keepCostliest(size_t maxNodes = maxNodesOfMap);
  /// Keeps the costliest nodes, and returns `location` with these shares in
  /// place of its own.
  mlir::Location attachTo(mlir::Location location,
                          size_t maxNodes = maxNodesOfMap);

private:
  llvm::SmallMapVector<mlir::Attribute, double, 4> costs;
};

/// Calls `visit` with the id and the weight of each node that an op works for.
/// An op that is no node of a graph has none.
void forEachShare(mlir::Location location,
                  llvm::function_ref<void(mlir::StringAttr, int32_t)> visit);

} // namespace dagplan::dag
