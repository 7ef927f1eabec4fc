// Divides the lines of a dense group into spans that each get their own loop,
// so that the handling of boundaries stays out of the long ones.

#pragma once

#include "Stages.h"

namespace dagplan::conversion {

/// The positions [lo, hi) of an axis.
struct Interval {
  int64_t lo = 0, hi = 0;

  int64_t size() const { return hi - lo; }
};

/// A part of each line, and a stage's body simplified for it.
struct Span {
  Interval positions;
  fusion::MapBody body;
  /// Each segment of the line has none of the span, or at least this many of
  /// its positions.
  int64_t lanes;
  /// These positions in the middle belong to another span. Only a span with one
  /// lane has any.
  Interval gap;
  /// Whether the body treats all components alike. A vector then holds
  /// consecutive elements, and not one component of several positions.
  bool mixesComponents = false;
};

/// A line is cut into `count` segments of `length` positions, and the last
/// segment also takes the remainder.
struct Segments {
  int64_t length, count;
};

/// Returns c if `id` is the index along `axis` plus the constant c.
std::optional<int64_t> shiftOf(const fusion::Expr &expr, fusion::InstrId id,
                               int64_t axis);

/// Returns the positions inside `range` at which some instruction changes its
/// behaviour.
llvm::SmallVector<int64_t> findBreaks(const fusion::Expr &expr, int64_t axis,
                                      Interval range);

/// Divides `axis` among spans of up to `lanes` lanes, where `body` is the
/// stage's for the whole axis. The first span is the longest in which no roll
/// wraps around, no index is clamped and no test of the position changes, so
/// shifted reads are plain vector loads there. The two ends are divided in the
/// same way if that takes no more code than `body` does, as for padding.
/// Otherwise they share one scalar span.
llvm::SmallVector<Span, 2> splitLine(const Stage &stage, int64_t axis,
                                     const fusion::MapBody &body, int64_t lanes,
                                     Segments segments);

/// Gives each end of a short line one vector of `lanes` lanes, in place of the
/// scalar spans that `splitLine` has made for it. The line must be a single
/// segment. If it is very short, the new spans overlap the first one.
void vectorizeEnds(const Stage &stage, int64_t axis, int64_t lanes,
                   llvm::SmallVector<Span, 2> &spans);

} // namespace dagplan::conversion
