#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::conversion {

/// Maps of one shape that read each other element by element: one kernel.
struct Stage {
  llvm::SmallVector<dag::MapOp> maps;
  /// Those of the maps that must be in memory or that another stage reads.
  llvm::SmallVector<mlir::Value> results;

  llvm::ArrayRef<int64_t> shape() const { return dag::shapeOf(results[0]); }
  /// The results, as one expression over a draft of the stage's shape.
  fusion::MapBody merge(fusion::MapBuilder &draft) const;
};

/// Cuts a group into stages, in an order that keeps their results short-lived.
/// The cuts depend on the group's structure alone, so that groups of the same
/// structure get the same kernels.
///
/// A reduction is a stage by itself, unless `batchSize` says how many like it
/// may share one: independent maps that compute the same from other operands.
std::vector<Stage>
cutIntoStages(llvm::ArrayRef<dag::MapOp> group,
              llvm::function_ref<int64_t(dag::MapOp)> batchSize = nullptr);

} // namespace dagplan::conversion
