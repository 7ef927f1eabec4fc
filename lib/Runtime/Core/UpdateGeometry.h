#pragma once

#include "dagplan/Format/Plan.h"

namespace dagplan::runtime {

/// An update's array as [blocks, extent, rowBytes], and its rows as [blocks,
/// count, rowBytes].
struct UpdateGeometry {
  UpdateGeometry(const format::RankPlan &plan, const format::Update &update);

  /// Throws the Error for rows that do not fit from `start`.
  [[noreturn]] void refuse(int64_t start) const;

  const format::Update &update;
  int64_t extent, count, blocks = 0, rowBytes = 0;
  /// Of the start: its size, and the bits of an int64 that its sign must fill.
  int64_t startBytes, bitsAboveSign;
};

} // namespace dagplan::runtime
