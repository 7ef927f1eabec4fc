// Declares the two ways to lower a group for a CPU. Each appends one group to
// the plan, with a launch for each stage.

#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// In a row group a tile is a few rows of every array, and each lane of a
/// vector computes a different row.
void lowerRowGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                   const Machine &machine);

/// In a dense group a tile is a run of consecutive elements, and vectors run
/// along it.
void lowerDenseGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                     const Machine &machine);

} // namespace dagplan::conversion
