#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

/// Ranges and grids of ranks. Each fault is an Error that starts with its
/// cause, such as `out_of_bounds`.
namespace dagplan {

/// From `start` up to, but not including, `end`.
struct RankRange {
  uint64_t start = 0, end = 0;

  uint64_t size() const { return end - start; }
  bool operator==(const RankRange &) const = default;
};

template <typename T>
struct RankSpan {
  RankRange range;
  T value;

  bool operator==(const RankSpan &) const = default;
};

/// Ranks fill it in row-major order.
using GridShape = std::vector<uint64_t>;

uint64_t countRanks(const GridShape &shape);

void requireNotEmpty(RankRange range);
void requireDisjoint(RankRange first, RankRange second);
void requireInBounds(RankRange range, uint64_t ranks);
void requireRankCount(uint64_t expected, uint64_t actual);

/// Every `step`th index of one axis.
struct AxisSlice {
  uint64_t start = 0, end = 0, step = 1;
};

/// Some of a grid's ranks, numbered anew in the same order.
class SubGrid {
public:
  SubGrid(GridShape whole, std::vector<AxisSlice> slices);

  const GridShape &shape() const { return part; }
  /// The new numbers of those of `range` that it holds; there may be none.
  RankRange renumber(RankRange range) const;

private:
  uint64_t countBefore(uint64_t rank) const;

  GridShape whole, part;
  std::vector<AxisSlice> slices;
};

/// The shorter way round from `rank` to `peer`, so that all ranks of a ring
/// have the same offsets.
int64_t offsetToPeer(int64_t rank, int64_t peer, int64_t ranks);
int64_t peerAtOffset(int64_t rank, int64_t offset, int64_t ranks);

/// Extends sorted ranges by one that starts at or after their end.
void appendRange(std::vector<RankRange> &ranges, RankRange range);
uint64_t countRanks(std::span<const RankRange> ranges);

/// Such as "rank 4" or "ranks 0-3,7". Of many ranges only the first are named.
std::string describeRanks(std::span<const RankRange> ranges);

} // namespace dagplan
