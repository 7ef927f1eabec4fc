// One value for each rank of a job, stored so that it stays small when
// neighbouring ranks agree.

#pragma once

#include "dagplan/Format/RankMap/Patch.h"
#include "dagplan/Format/RankMap/Runs.h"

namespace dagplan {

/// Values need `==` and a hash. An operation that throws leaves the map as it
/// was.
template <typename T>
class RankMap {
public:
  explicit RankMap(uint64_t ranks = 0, const T &value = T())
      : stored(compressSpans<T>({{{0, ranks}, value}})) {}

  uint64_t size() const {
    return stored.runs.empty() ? 0 : stored.runs.back().range.end;
  }
  const RankRuns<T> &storage() const { return stored; }

  /// Returns null if there is no such rank.
  const T *find(uint64_t rank) const {
    auto run = std::ranges::partition_point(
        stored.runs, [&](const RankRun &r) { return r.range.end <= rank; });
    return run == stored.runs.end() ? nullptr : &stored.table[run->id];
  }

  /// Returns the spans in rank order, with equal neighbours joined.
  std::vector<RankSpan<T>> spans() const {
    std::vector<RankSpan<T>> list;
    list.reserve(stored.runs.size());
    for (const RankRun &run : stored.runs)
      list.push_back({run.range, stored.table[run.id]});
    return list;
  }

  /// Calls `function` once for each distinct value, in order of first use.
  template <typename Function>
  auto transform(Function function) const {
    using U = std::decay_t<std::invoke_result_t<Function, const T &>>;
    std::vector<U> values;
    values.reserve(stored.table.size());
    for (const T &value : stored.table)
      values.push_back(function(value));
    RunBuilder<U> builder;
    for (const RankRun &run : stored.runs)
      builder.append(run.range, values[run.id]);
    RankMap<U> result;
    result.stored = builder.take();
    return result;
  }

  /// The patch wins wherever it has a value. Takes time linear in the spans.
  void merge(const RankPatch<T> &patch) {
    if (patch.empty())
      return;
    requireInBounds(patch.spans().back().range, size());
    RunBuilder<T> builder;
    overlaySpans(spans(), patch.spans(), [&](RankRange range, const T &value) {
      builder.append(range, value);
    });
    stored = builder.take();
  }

  bool operator==(const RankMap &) const = default;

private:
  template <typename>
  friend class RankMap;

  RankRuns<T> stored;
};

/// The ranks that share one value.
template <typename T>
struct RankGroup {
  T value;
  std::vector<RankRange> ranks;
};

/// Returns the groups in order of their first ranks. A message about several
/// ranks has a line for each group.
template <typename T>
std::vector<RankGroup<T>> groupRanks(const std::vector<RankSpan<T>> &spans) {
  RankRuns<T> built = compressSpans(spans);
  std::vector<RankGroup<T>> groups;
  for (auto &&value : built.table)
    groups.push_back({std::move(value)});
  for (const RankRun &run : built.runs)
    groups[run.id].ranks.push_back(run.range);
  return groups;
}

} // namespace dagplan
