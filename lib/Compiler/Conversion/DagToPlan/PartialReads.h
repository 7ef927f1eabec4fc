// Finds the arrays of which a group reads only a part, so that its estimate of
// memory traffic counts only that part.

#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// One object serves all groups of a rank, since they share their index tables.
class PartialReads {
public:
  /// Sets `untouched_bytes` on each of the `groups` that `maps` were lowered
  /// to.
  void markGroups(llvm::ArrayRef<plan::GroupOp> groups,
                  llvm::ArrayRef<dag::MapOp> maps, const Buffers &buffers);

private:
  /// Returns an upper bound on the elements that `maps` read of each of their
  /// operands, unless they may read all of it.
  llvm::SmallDenseMap<mlir::Value, double>
  countElements(llvm::ArrayRef<dag::MapOp> maps);
  /// Returns an upper bound on the different values that each instruction has,
  /// of those that are reads or loop variables.
  llvm::SmallVector<double> countValues(const fusion::MapBuilder &scalars);
  double distinctEntries(mlir::Value table);

  llvm::DenseMap<mlir::Attribute, double> entriesOfTables;
};

} // namespace dagplan::conversion
