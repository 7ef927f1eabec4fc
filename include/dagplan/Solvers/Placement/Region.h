#pragma once

#include "dagplan/Format/Device.h"
#include "dagplan/Solvers/Allocation/Allocation.h"

namespace dagplan::placement {

/// Memory that several buffers share, and whose pages never change owner.
struct Region {
  allocation::Solution layout;
  std::vector<format::PageRun> pages;
};

/// Gives each request an offset at which the pages have the owners that its
/// placement names. One with a spec starts on a page. `pageBytes` is a multiple
/// of all alignments.
Region packByOwner(std::span<const allocation::Request> requests,
                   std::span<const format::Placement> placements,
                   int64_t pageBytes);

/// `placement` for `bytes` at `offset`, where one owner may have a page more.
format::Placement placedAt(format::Placement placement, int64_t offset,
                           int64_t bytes, int64_t pageBytes);

/// Whether the runs, counted from the page `first`, are on the owners of those
/// `pages`. Shares no logic with `packByOwner`.
bool liesOnOwners(std::span<const format::PageRun> runs, int64_t first,
                  std::span<const format::PageRun> pages);

} // namespace dagplan::placement
