// Values for some of the ranks of a job, which can be laid over a rank map or
// over each other.

#pragma once

#include "dagplan/Format/RankMap/Ranges.h"

#include <algorithm>

namespace dagplan {

/// Calls `emit(range, value)` in rising order, with `right` wherever it has a
/// value and `left` elsewhere. Both lists must be sorted and disjoint.
template <typename T>
void overlaySpans(const std::vector<RankSpan<T>> &left,
                  const std::vector<RankSpan<T>> &right, auto emit) {
  auto under = left.begin();
  uint64_t done = 0;
  auto emitLeftUpTo = [&](uint64_t limit) {
    for (; under != left.end(); ++under) {
      RankRange shown{std::max(under->range.start, done),
                      std::min(under->range.end, limit)};
      if (shown.start < shown.end)
        emit(shown, under->value);
      if (under->range.end > limit)
        return;
    }
  };
  for (const RankSpan<T> &span : right) {
    emitLeftUpTo(span.range.start);
    emit(span.range, span.value);
    done = span.range.end;
  }
  emitLeftUpTo(UINT64_MAX);
}

/// The spans are sorted and disjoint, and touching ones with equal values are
/// joined. An operation that throws leaves the patch as it was.
template <typename T>
class RankPatch {
public:
  RankPatch() = default;

  /// The spans must be disjoint, and may come in any order.
  explicit RankPatch(std::vector<RankSpan<T>> given) {
    std::ranges::sort(given, {},
                      [](const RankSpan<T> &span) { return span.range.start; });
    for (const auto &[range, value] : given)
      add(range, value);
  }

  const std::vector<RankSpan<T>> &spans() const { return list; }
  bool empty() const { return list.empty(); }

  /// Takes constant time in rising order, and otherwise moves the later spans.
  void add(RankRange range, const T &value) {
    requireNotEmpty(range);
    if (list.empty() || list.back().range.end <= range.start)
      return append(range, value);
    auto next = std::ranges::partition_point(
        list, [&](const auto &span) { return span.range.end <= range.start; });
    requireDisjoint(next->range, range);
    auto added = list.insert(next, {range, value});
    joinWithNext(added);
    if (added != list.begin())
      joinWithNext(added - 1);
  }

  /// `right` wins wherever both have a value. Takes time linear in the spans.
  void merge(const RankPatch &right) {
    RankPatch merged;
    merged.list.reserve(list.size() + right.list.size());
    overlaySpans(list, right.list, [&](RankRange range, const T &value) {
      merged.append(range, value);
    });
    *this = std::move(merged);
  }

private:
  static bool continues(const RankSpan<T> &span, RankRange range,
                        const T &value) {
    return span.range.end == range.start && span.value == value;
  }

  void append(RankRange range, const T &value) {
    if (!list.empty() && continues(list.back(), range, value))
      list.back().range.end = range.end;
    else
      list.push_back({range, value});
  }

  void joinWithNext(auto span) {
    auto next = span + 1;
    if (!continues(*span, next->range, next->value))
      return;
    span->range.end = next->range.end;
    list.erase(next);
  }

  std::vector<RankSpan<T>> list;
};

} // namespace dagplan
