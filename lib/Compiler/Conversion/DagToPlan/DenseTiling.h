// Declares the division of a dense group's elements into lines and tiles.

#pragma once

#include "Buffers.h"
#include "LoopPeeling.h"

namespace dagplan::conversion {

/// Divides a group's elements into `lines` of `length` positions along one
/// axis. That is the last axis, unless the last ones are short or joined. Those
/// are then unrolled, and each position has that many `components`. A tile is
/// several whole lines, or one segment of a line.
struct DenseTiling {
  DenseTiling(llvm::ArrayRef<dag::MapOp> group, const Machine &machine);

  /// Returns the same tiles with one position for each element, for a stage
  /// that does not depend on the shape.
  DenseTiling byElements() const;

  int64_t tiles() const {
    return llvm::divideCeilSigned(lines, linesPerTile) * segments.count;
  }
  int64_t longestSegment() const {
    return length - (segments.count - 1) * segments.length;
  }

  /// Whether no map depends on the shape, so that all elements are one line.
  bool isFlat = true;
  /// The axis along which the lines run, or -1 for a single position.
  int64_t axis;
  int64_t lines, length, components, linesPerTile;
  Segments segments;
};

} // namespace dagplan::conversion
