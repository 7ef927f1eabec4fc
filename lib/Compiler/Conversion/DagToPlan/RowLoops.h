// Declares the choice of the loops that take a row group's kernel through a
// tile.

#pragma once

#include "Buffers.h"
#include "Stages.h"

namespace dagplan::conversion {

/// One iteration of the loop along `axis` computes `count` positions.
struct Unrolling {
  int64_t axis = -1, count = 1;
};

struct RowLoops {
  /// How many rows one iteration computes.
  int64_t lanes;
  Unrolling unrolling;
  /// Whether the loop over the tile's rows is the innermost, and not the
  /// outermost.
  bool areVectorsInnermost = false;
};

/// `body` is the stage's merged expression, and `reads` are its reads.
RowLoops chooseRowLoops(const Stage &stage, const fusion::MapBody &body,
                        const fusion::Reads &reads, int64_t rowAxis,
                        int64_t tileRows, const Machine &machine);

/// Returns how many reductions like `map` may share a stage.
int64_t maxPerRowStage(dag::MapOp map, int64_t tileRows,
                       const Machine &machine);

} // namespace dagplan::conversion
