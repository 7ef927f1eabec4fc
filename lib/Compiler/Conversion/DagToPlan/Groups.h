#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// A tile is a few rows of every array, and vectors run across them.
void lowerRowGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                   const Machine &machine);

/// A tile is a run of elements in memory, and vectors run along it.
void lowerDenseGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                     const Machine &machine);

} // namespace dagplan::conversion
