// The sizes and strides of an Update action, which both engines need.

#pragma once

#include "dagplan/Format/Plan.h"

namespace dagplan::runtime {

/// Views an update's array as bytes of shape [blocks, extent, rowBytes], and
/// the new rows as [blocks, count, rowBytes].
struct UpdateGeometry {
  UpdateGeometry(const format::RankPlan &plan, const format::Update &update);

  /// Throws the Error for rows that do not fit from `start`.
  [[noreturn]] void refuse(int64_t start) const;

  const format::Update &update;
  int64_t extent, count, blocks = 0, rowBytes = 0;
  /// The size of the integer that gives the first row, and the number of high
  /// bits to fill when it is sign-extended to 64 bits.
  int64_t startBytes, bitsAboveSign;
};

} // namespace dagplan::runtime
