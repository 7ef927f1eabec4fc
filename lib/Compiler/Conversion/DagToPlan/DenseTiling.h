// Declares the division of a dense group's elements into lines and tiles.

#pragma once

#include "Buffers.h"
#include "LoopPeeling.h"

namespace dagplan::conversion {

/// Returns the bytes of the type that should fill a vector. That is the widest
/// float, or without floats the widest integer that is data and not an index.
int64_t widestItem(const fusion::Expr &expr);

/// Returns whether an expression depends on `axis` and the axes after it, which
/// number the components, only by reading the same component at a constant
/// distance along `axis`.
bool treatsComponentsAlike(const fusion::Expr &expr, mlir::ValueRange operands,
                           llvm::ArrayRef<int64_t> shape, int64_t axis);

/// Divides a group's elements into `lines` of `length` positions along one
/// axis. That is the last axis, unless the last ones are short. Those then
/// join the line, or else are unrolled as that many `components` of each
/// position. A tile is several whole lines, or one segment of a line.
struct DenseTiling {
  DenseTiling(llvm::ArrayRef<dag::MapOp> group, const Machine &machine,
              bool mayBeFlat = true);

  /// Returns the same tiles with one position for each element, for a stage
  /// that does not depend on the shape.
  DenseTiling byElements() const;

  int64_t tiles() const {
    return lines / linesPerRun *
           llvm::divideCeilSigned(linesPerRun, linesPerTile) * segments.count;
  }
  int64_t longestSegment() const {
    return length - (segments.count - 1) * segments.length;
  }

  /// Whether no map depends on the shape, so that all elements are one line.
  bool isFlat;
  /// The axis along which the lines run, or -1 for a single position.
  int64_t axis;
  /// Whether a line also covers the axes after `axis`, element by element.
  bool joinsAxes = false;
  int64_t lines, length, components, linesPerTile;
  Segments segments;
  /// If the group mostly transposes, the memory of its operands runs along this
  /// axis. A tile's lines are then neighbours along it, and a kernel takes one
  /// vector of each in turn, so that it uses whole cache lines of both sides.
  std::optional<int64_t> across;
  /// The lines form runs of this many, and a tile stays within one run.
  int64_t linesPerRun;
};

} // namespace dagplan::conversion
