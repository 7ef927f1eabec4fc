// Declares the ways to lower a group for a CPU. Each appends one group to
// the plan, with a launch for each stage.

#pragma once

#include "Wavefront.h"

namespace dagplan::conversion {

/// Returns the rows in a tile of each of the rank's row groups. They must
/// agree, because groups pass arrays to each other in the tiled layout.
int64_t chooseTileRows(dag::RankOp rank, const Machine &machine);

/// In a row group a tile is a few rows of every array, and each lane of a
/// vector computes a different row.
void lowerRowGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                   const Machine &machine);

/// In a dense group a tile is a run of consecutive elements, and vectors run
/// along it.
void lowerDenseGroup(llvm::ArrayRef<dag::MapOp> group, Buffers &buffers,
                     const Machine &machine);

/// In a wavefront a tile is a few planes of each stage of several dense groups.
void lowerWavefront(const Wavefront &wavefront, Buffers &buffers);

/// A tile of a large product is a block of its result. The map becomes a group
/// by itself.
void lowerLargeProduct(dag::MapOp map, Buffers &buffers);

/// A tile of a cumulative sum holds the whole axis that it runs along. The
/// array must not be empty.
void lowerCumulativeSum(dag::CumsumOp op, Buffers &buffers);

/// A scatter is a single tile. The buffer of its result must already hold the
/// array, which has several rows, and there must be some values.
void lowerScatterInPlace(dag::ScatterOp op, Buffers &buffers);

} // namespace dagplan::conversion
