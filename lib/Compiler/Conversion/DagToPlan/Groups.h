#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

using Group = llvm::SmallVector<dag::MapOp>;

/// In order. Emits an error unless each op can be lowered, and a thread can
/// take a tile through all the maps of each group.
mlir::FailureOr<std::vector<Group>> findGroups(dag::RankOp rank);

/// A tile is a few rows of every array, and vectors run across them.
void lowerRowGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                   const Machine &machine);

/// A tile is a run of elements in memory, and vectors run along it.
void lowerDenseGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                     const Machine &machine);

} // namespace dagplan::conversion
