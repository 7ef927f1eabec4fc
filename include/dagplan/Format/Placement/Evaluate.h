// Turns the owners of a tensor's elements into owners of its pages, and
// measures how well the two agree.

#pragma once

#include "dagplan/Format/Device.h"
#include "dagplan/Format/Placement/Partition.h"

#include <functional>

namespace dagplan::placement {

using format::PageRun;

constexpr int64_t defaultPageBytes = 2 << 20;
/// The most runs that an evaluation lists. It counts them all.
constexpr int64_t maxRuns = 1 << 20;

/// Each page goes to the position that owns most of its bytes, and in a tie to
/// the lowest.
struct Evaluation {
  int64_t totalBytes = 0, pageBytes = 0, pages = 0;
  /// The number of runs.
  int64_t allocations = 0;
  /// The bytes of elements that lie on a page of their own owner.
  int64_t localBytes = 0;
  /// These count whole pages.
  std::vector<int64_t> bytesPerPosition;
  /// Only the first `maxRuns` are listed.
  std::vector<PageRun> runs;

  int64_t reservedBytes() const { return pages * pageBytes; }
  double accuracy() const { return double(localBytes) / double(totalBytes); }
  /// Returns the bytes of the fullest position over the mean; 1 is best.
  double imbalance() const;
  /// Throws an Error if some are not listed.
  const std::vector<PageRun> &allRuns() const;
};

/// The result is exact. For a fixed grid and rank it takes O(pages), or O(runs)
/// where owners keep whole pages. Leaves that no spec yields add O(rows).
Evaluation evaluate(const Partition &partition, int64_t itemBytes,
                    int64_t pageBytes);

/// Writes the grid coordinates of the element at `index`.
using OwnerFunction =
    std::function<void(Extents index, std::span<int64_t> coordinates)>;

/// Asks `owner` once about each element, in C order.
Evaluation evaluate(const OwnerFunction &owner, Extents shape, Extents grid,
                    int64_t itemBytes, int64_t pageBytes);

/// The bytes that change position between two placements of one tensor.
struct Move {
  int64_t bytes = 0;
  /// These have an entry for each position of the larger grid.
  std::vector<int64_t> sent, received;
};

Move priceMove(const Evaluation &from, const Evaluation &to);

} // namespace dagplan::placement
