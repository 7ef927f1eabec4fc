// Ranges of ranks, the offsets between peers, and how messages name them.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace dagplan {

/// The ranks from `start` up to, but not including, `end`.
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

// These throw an Error that starts with its cause, such as `out_of_bounds`.
void requireNotEmpty(RankRange range);
void requireDisjoint(RankRange first, RankRange second);
void requireInBounds(RankRange range, uint64_t ranks);

/// Returns the shorter way round from `rank` to `peer`, so that all ranks of a
/// ring have the same offsets.
int64_t offsetToPeer(int64_t rank, int64_t peer, int64_t ranks);
int64_t peerAtOffset(int64_t rank, int64_t offset, int64_t ranks);

/// Extends sorted ranges by one that starts at or after their end.
void appendRange(std::vector<RankRange> &ranges, RankRange range);
uint64_t countRanks(std::span<const RankRange> ranges);

/// Returns a text such as "rank 4" or "ranks 0-3,7". Of many ranges, only the
/// first are named.
std::string describeRanks(std::span<const RankRange> ranges);

} // namespace dagplan
