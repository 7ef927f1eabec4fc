// Declares the division of a group into stages, each of which becomes one
// kernel on a CPU.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::conversion {

/// The maps of one kernel. They have one shape, and read each other only
/// element by element.
struct Stage {
  llvm::SmallVector<dag::MapOp> maps;
  /// The maps that must be in memory, or that another stage reads.
  llvm::SmallVector<mlir::Value> results;

  llvm::ArrayRef<int64_t> shape() const { return dag::shapeOf(results[0]); }
  /// Returns one expression for all results. `builder` has the stage's shape.
  fusion::MapBody merge(fusion::MapBuilder &builder) const;
};

/// Cuts a group into stages, in an order that keeps their results short-lived.
/// The cuts depend only on the group's structure, so that groups of the same
/// structure get the same kernels.
///
/// A reduction is a stage by itself, unless `maxPerStage` says how many like it
/// may share one. Those are independent maps with the same expression. With a
/// `maxPerStage`, reductions with costly terms in common share a stage too. A
/// wide join is always a stage by itself.
std::vector<Stage>
cutIntoStages(llvm::ArrayRef<dag::MapOp> group,
              llvm::function_ref<int64_t(dag::MapOp)> maxPerStage = nullptr);

} // namespace dagplan::conversion
