// Checks ranges of ranks, and words them for messages.

#include "dagplan/Format/RankMap/Ranges.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>

namespace dagplan {
namespace {

std::string describeSpan(RankRange range) {
  return concat(range.start, "..", range.end);
}

} // namespace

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
