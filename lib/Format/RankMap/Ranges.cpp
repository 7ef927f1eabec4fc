#include "dagplan/Format/RankMap/Ranges.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>

namespace dagplan {
namespace {

std::string describeSpan(RankRange range) {
  return concat(range.start, "..", range.end);
}

/// How many of the slice's indices are less than `index`.
uint64_t countBelow(const AxisSlice &slice, uint64_t index) {
  index = std::min(index, slice.end);
  return index <= slice.start ? 0 : (index - slice.start - 1) / slice.step + 1;
}

} // namespace

uint64_t countRanks(const GridShape &shape) {
  if (std::ranges::count(shape, 0) > 0)
    return 0;
  uint64_t count = 1;
  for (uint64_t extent : shape)
    if (__builtin_mul_overflow(count, extent, &count))
      fail("rank_count: a grid has fewer than 2^64 ranks");
  return count;
}

void requireNotEmpty(RankRange range) {
  if (range.start >= range.end)
    fail("empty_range: the span ", describeSpan(range), " has no ranks");
}

void requireDisjoint(RankRange first, RankRange second) {
  if (first.start < second.end && second.start < first.end)
    fail("overlapping_ranges: the spans ", describeSpan(first), " and ",
         describeSpan(second), " overlap");
}

void requireInBounds(RankRange range, uint64_t ranks) {
  if (range.start >= ranks || range.end > ranks)
    fail("out_of_bounds: the span ", describeSpan(range), " goes beyond the ",
         ranks, " ranks");
}

void requireRankCount(uint64_t expected, uint64_t actual) {
  if (expected != actual)
    fail("rank_count: expected values for ", expected, " ranks, found ",
         actual);
}

SubGrid::SubGrid(GridShape shape, std::vector<AxisSlice> given)
    : whole(std::move(shape)), slices(std::move(given)) {
  if (slices.size() != whole.size())
    fail("rank_count: expected a slice for each of ", whole.size(),
         " axes, found ", slices.size());
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    const AxisSlice &slice = slices[axis];
    requireNotEmpty({slice.start, slice.end});
    requireInBounds({slice.start, slice.end}, whole[axis]);
    if (slice.step == 0)
      fail("empty_range: the slice of axis ", axis, " has a step of 0");
    part.push_back(countBelow(slice, slice.end));
  }
}

uint64_t SubGrid::countBefore(uint64_t rank) const {
  uint64_t wholeBlock = countRanks(whole), partBlock = countRanks(part);
  if (rank == wholeBlock)
    return partBlock;
  uint64_t count = 0;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    wholeBlock /= whole[axis];
    partBlock /= part[axis];
    uint64_t index = rank / wholeBlock;
    uint64_t below = countBelow(slices[axis], index);
    count += below * partBlock;
    if (countBelow(slices[axis], index + 1) == below)
      break;
    rank %= wholeBlock;
  }
  return count;
}

RankRange SubGrid::renumber(RankRange range) const {
  return {countBefore(range.start), countBefore(range.end)};
}

int64_t offsetToPeer(int64_t rank, int64_t peer, int64_t ranks) {
  int64_t forward = peerAtOffset(peer, -rank, ranks);
  return forward > ranks / 2 ? forward - ranks : forward;
}

int64_t peerAtOffset(int64_t rank, int64_t offset, int64_t ranks) {
  return (rank + offset % ranks + ranks) % ranks;
}

void appendRange(std::vector<RankRange> &ranges, RankRange range) {
  if (!ranges.empty() && ranges.back().end == range.start)
    ranges.back().end = range.end;
  else
    ranges.push_back(range);
}

uint64_t countRanks(std::span<const RankRange> ranges) {
  uint64_t count = 0;
  for (RankRange range : ranges)
    count += range.size();
  return count;
}

std::string describeRanks(std::span<const RankRange> ranges) {
  constexpr size_t maxNamed = 12;
  if (ranges.empty())
    return "no ranks";
  std::string text = countRanks(ranges) == 1 ? "rank" : "ranks";
  char separator = ' ';
  for (RankRange range : ranges.first(std::min(ranges.size(), maxNamed))) {
    text += separator;
    text += range.size() == 1 ? concat(range.start)
                              : concat(range.start, "-", range.end - 1);
    separator = ',';
  }
  if (ranges.size() > maxNamed)
    text += concat(" and ", countRanks(ranges.subspan(maxNamed)), " more");
  return text;
}

} // namespace dagplan
