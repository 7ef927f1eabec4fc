// Packs buffers into memory whose pages are spread over several devices.

#pragma once

#include "dagplan/Format/Allocation.h"
#include "dagplan/Format/Device.h"

#include <span>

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

/// Adjusts `placement` to `bytes` at `offset`. A buffer with one owner need not
/// start on a page, so it may touch one page more.
format::Placement placedAt(format::Placement placement, int64_t offset,
                           int64_t bytes, int64_t pageBytes);

} // namespace dagplan::placement
