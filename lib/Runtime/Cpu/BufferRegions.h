// Works out which threads will use which part of each buffer, so that they can
// be the first to touch its pages.

#pragma once

#include "Runtime/Core/Workers.h"

namespace dagplan::runtime {

class BufferRegions {
public:
  BufferRegions(const format::RankPlan &plan, const Workers &workers);

  /// Returns the region of a buffer that starts at `offset`.
  Region at(format::BufferId id, int64_t offset) const;
  /// Returns the regions of the arena or the constants, if those start at
  /// `start`.
  std::vector<Region> in(format::Space space, int64_t start = 0) const;

private:
  const format::RankPlan &plan;
  std::vector<Region> regions;
};

} // namespace dagplan::runtime
