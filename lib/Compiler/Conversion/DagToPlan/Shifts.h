// Finds how far from its own element a stencil reads, along the axes that a
// wavefront cuts.

#pragma once

#include "Stages.h"

namespace dagplan::conversion {

/// A wavefront cuts two axes of each array: one into planes, and the next one
/// into strips. Its tables have an entry for each, in that order.
enum GridCut : uint8_t { Planes, Strips };

/// Returns the axis of this cut, if it is long enough.
std::optional<int64_t> axisOf(GridCut cut, llvm::ArrayRef<int64_t> shape);

/// The least and the greatest distance from an element's index to those that it
/// reads. A read that is never used has no distances.
struct Shift {
  int64_t lo = INT64_MAX, hi = INT64_MIN;
  /// Whether a distance is measured around the end of the axis, as for a roll.
  bool wraps = false;
  /// Whether all distances are known, and short.
  bool isNear = true;

  bool isEmpty() const { return lo > hi; }
  void include(const Shift &other) {
    *this = {std::min(lo, other.lo), std::max(hi, other.hi),
             wraps || other.wraps, isNear && other.isNear};
  }
};

/// Returns the shift of each read of `body`, by its instruction. It leaves out
/// the elements at which a test of the index discards the read, as in a
/// padding.
llvm::DenseMap<fusion::InstrId, Shift> findShifts(const fusion::MapBody &body,
                                                  llvm::ArrayRef<int64_t> shape,
                                                  GridCut cut);

} // namespace dagplan::conversion
