#pragma once

#include "dagplan/Format/RankMap/Patch.h"
#include "dagplan/Format/RankMap/Runs.h"

namespace dagplan {

/// Exactly one value for each rank of a grid, kept dense or compressed. The
/// queries give the same for both. An operation that throws leaves it as it
/// was.
template <typename T>
class RankMap {
public:
  /// Of no ranks.
  RankMap() : RankMap({0}, RankRuns<T>()) {}

  explicit RankMap(const GridShape &shape, const T &value = T())
      : RankMap(shape, RankRuns<T>()) {
    if (ranks > 0)
      stored = {{value}, {{{0, ranks}, 0}}};
  }

  /// From disjoint spans in any order, with `fallback` between them.
  static RankMap fromSpans(const GridShape &shape, const T &fallback,
                           std::vector<RankSpan<T>> spans) {
    for (const RankSpan<T> &span : spans) {
      requireNotEmpty(span.range);
      requireInBounds(span.range, countRanks(shape));
    }
    RankMap map(shape, fallback);
    map.merge(RankPatch<T>(std::move(spans)));
    return map;
  }

  static RankMap dense(const GridShape &shape, ValueList<T> values) {
    requireRankCount(countRanks(shape), values.size());
    RankMap map(shape, RankRuns<T>{std::move(values)});
    map.compressed = false;
    return map;
  }

  /// Dense. The pairs cover all ranks, and the last for a rank wins.
  static RankMap fromPairs(const GridShape &shape,
                           const std::vector<std::pair<uint64_t, T>> &pairs) {
    uint64_t count = countRanks(shape);
    std::unordered_map<uint64_t, const T *> last;
    for (const auto &[rank, value] : pairs) {
      requireInBounds({rank, rank + 1}, count);
      last[rank] = &value;
    }
    requireRankCount(count, last.size());
    ValueList<T> values;
    for (uint64_t rank = 0; rank < count; ++rank)
      values.push_back(*last[rank]);
    return dense(shape, std::move(values));
  }

  const GridShape &shape() const { return grid; }
  uint64_t size() const { return ranks; }
  bool isCompressed() const { return compressed; }
  /// A dense map has each rank's value in its table, and no runs.
  const RankRuns<T> &storage() const { return stored; }

  /// Null if there is no such rank.
  const T *find(uint64_t rank) const {
    if (rank >= ranks)
      return nullptr;
    if (!compressed)
      return &stored.table[rank];
    auto run = std::ranges::partition_point(
        stored.runs, [&](const RankRun &r) { return r.range.end <= rank; });
    return &stored.table[run->id];
  }

  /// Calls `visit(rank, value)` in rank order.
  void forEach(auto visit) const {
    forEachStored([&](RankRange range, const T &value) {
      for (uint64_t rank = range.start; rank < range.end; ++rank)
        visit(rank, value);
    });
  }

  /// In rank order, with equal neighbours joined.
  std::vector<RankSpan<T>> spans() const {
    std::vector<RankSpan<T>> list;
    forEachStored([&](RankRange range, const T &value) {
      if constexpr (Comparable<T>)
        if (!list.empty() && SameValue()(list.back().value, value)) {
          list.back().range.end = range.end;
          return;
        }
      list.push_back({range, value});
    });
    return list;
  }

  /// With one slice for each axis.
  RankMap subGrid(std::vector<AxisSlice> slices) const {
    SubGrid part(grid, std::move(slices));
    RankMap result(part.shape(), RankRuns<T>());
    result.compressed = compressed;
    std::unordered_map<const T *, uint32_t> ids;
    forEachStored([&](RankRange range, const T &value) {
      RankRange kept = part.renumber(range);
      if (kept.size() == 0)
        return;
      auto [entry, isNew] = ids.try_emplace(&value, ids.size());
      if (isNew)
        result.stored.table.push_back(value);
      if (compressed)
        result.stored.append(kept, entry->second);
    });
    return result;
  }

  /// Calls `function` in rank order, once for each stored value, and stops at
  /// its first exception.
  template <typename Function>
  auto transform(Function function) const {
    using U = std::decay_t<std::invoke_result_t<Function, const T &>>;
    RankMap<U> result(grid, RankRuns<U>{{}, stored.runs});
    result.compressed = compressed;
    for (const T &value : stored.table)
      result.stored.table.push_back(function(value));
    if constexpr (Comparable<U>)
      if (compressed)
        result.compress();
    return result;
  }

  void compress() { compress(SameValue(), HashValue()); }

  /// Without a hash, a value is compared with each entry of the table.
  void compress(auto equal) {
    compress(equal, [](const T &) { return size_t{0}; });
  }

  template <typename Equal, typename Hash>
  void compress(Equal equal, Hash hash) {
    RunBuilder<T, Equal, Hash> builder(equal, hash);
    forEachStored(
        [&](RankRange range, const T &value) { builder.append(range, value); });
    stored = builder.take();
    compressed = true;
  }

  /// The patch wins wherever it has a value. O(k + m) if compressed.
  void merge(const RankPatch<T> &patch) {
    if (patch.empty())
      return;
    requireInBounds(patch.spans().back().range, ranks);
    if (!compressed) {
      for (const auto &[range, value] : patch.spans())
        std::fill_n(stored.table.begin() + range.start, range.size(), value);
      return;
    }
    RunBuilder<T> builder;
    overlaySpans(spans(), patch.spans(), [&](RankRange range, const T &value) {
      builder.append(range, value);
    });
    stored = builder.take();
  }

  bool operator==(const RankMap &other) const
    requires Comparable<T>
  {
    auto same = [](const RankSpan<T> &a, const RankSpan<T> &b) {
      return a.range == b.range && SameValue()(a.value, b.value);
    };
    return grid == other.grid &&
           std::ranges::equal(spans(), other.spans(), same);
  }

private:
  template <typename>
  friend class RankMap;

  RankMap(const GridShape &shape, RankRuns<T> runs)
      : grid(shape), ranks(countRanks(shape)), stored(std::move(runs)) {}

  void forEachStored(auto visit) const {
    for (const RankRun &run : stored.runs)
      visit(run.range, stored.table[run.id]);
    for (uint64_t rank = 0; !compressed && rank < ranks; ++rank)
      visit(RankRange{rank, rank + 1}, stored.table[rank]);
  }

  GridShape grid;
  uint64_t ranks;
  bool compressed = true;
  RankRuns<T> stored;
};

/// The ranks that share one value.
template <typename T>
struct RankGroup {
  T value;
  std::vector<RankRange> ranks;
};

/// In order of their first ranks. A message about several ranks has a line for
/// each.
template <typename T>
std::vector<RankGroup<T>> groupRanks(const std::vector<RankSpan<T>> &spans) {
  RunBuilder<T> builder;
  for (const auto &[range, value] : spans)
    builder.append(range, value);
  RankRuns<T> built = builder.take();
  std::vector<RankGroup<T>> groups;
  for (T &value : built.table)
    groups.push_back({std::move(value)});
  for (const RankRun &run : built.runs)
    groups[run.id].ranks.push_back(run.range);
  return groups;
}

} // namespace dagplan
