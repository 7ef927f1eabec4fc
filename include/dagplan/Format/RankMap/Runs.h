// The compressed storage of a rank map: a table of distinct values, and runs of
// ranks that point into it.

#pragma once

#include "dagplan/Format/RankMap/Ranges.h"

#include <cassert>
#include <functional>
#include <optional>
#include <unordered_map>

namespace dagplan {

/// Hashes the value of a rank, with std::hash or else its member `hash()`.
struct HashValue {
  template <typename T>
  size_t operator()(const T &value) const {
    if constexpr (requires { value.hash(); })
      return value.hash();
    else
      return std::hash<T>()(value);
  }

  /// Combines the hashes of a struct's members, for its `hash()`.
  static size_t mix(size_t hash, const auto &...parts) {
    ((hash = (hash ^ HashValue()(parts)) * 0x9e3779b97f4a7c15 + 1), ...);
    return hash;
  }
};

struct RankRun {
  RankRange range;
  /// The position of the ranks' value in the table.
  uint32_t id;

  bool operator==(const RankRun &) const = default;
};

/// This form is canonical: equal neighbours are joined, and the table holds
/// each value once, in order of first use.
template <typename T>
struct RankRuns {
  std::vector<T> table;
  std::vector<RankRun> runs;

  bool operator==(const RankRuns &) const = default;
};

template <typename T>
class RunBuilder {
public:
  /// Ranges must come in rising order. Empty ones are skipped.
  void append(RankRange range, const T &value) {
    if (range.start >= range.end)
      return;
    std::vector<RankRun> &runs = result.runs;
    assert(runs.empty() || runs.back().range.end <= range.start);
    auto [entry, isNew] = ids.try_emplace(value, ids.size());
    if (isNew)
      result.table.push_back(value);
    if (!runs.empty() && runs.back().id == entry->second &&
        runs.back().range.end == range.start)
      runs.back().range.end = range.end;
    else
      runs.push_back({range, entry->second});
  }

  RankRuns<T> take() { return std::move(result); }

private:
  std::unordered_map<T, uint32_t, HashValue> ids;
  RankRuns<T> result;
};

/// The spans must be sorted and disjoint.
template <typename T>
RankRuns<T> compressSpans(const std::vector<RankSpan<T>> &spans) {
  RunBuilder<T> builder;
  for (const auto &[range, value] : spans)
    builder.append(range, value);
  return builder.take();
}

} // namespace dagplan
