#pragma once

#include "dagplan/Format/RankMap/Ranges.h"
#include "dagplan/Format/RankMap/Sameness.h"

#include <deque>
#include <unordered_map>

namespace dagplan {

/// std::vector<bool> has no elements to refer to.
template <typename T>
using ValueList =
    std::conditional_t<std::same_as<T, bool>, std::deque<T>, std::vector<T>>;

struct RankRun {
  RankRange range;
  /// A position in the table.
  uint32_t id;

  bool operator==(const RankRun &) const = default;
};

/// The compressed form. It is canonical: equal neighbours are joined, and the
/// table is unique and in order of first use.
template <typename T>
struct RankRuns {
  ValueList<T> table;
  std::vector<RankRun> runs;

  /// Takes ranges in rising order.
  void append(RankRange range, uint32_t id) {
    if (!runs.empty() && runs.back().id == id &&
        runs.back().range.end == range.start)
      runs.back().range.end = range.end;
    else
      runs.push_back({range, id});
  }
};

template <typename T, typename Equal = SameValue, typename Hash = HashValue>
class RunBuilder {
public:
  explicit RunBuilder(Equal equal = {}, Hash hash = {})
      : equal(std::move(equal)), hash(std::move(hash)) {}

  /// Takes ranges in rising order, and passes over empty ones.
  void append(RankRange range, const T &value) {
    if (range.start < range.end)
      result.append(range, idOf(value));
  }

  RankRuns<T> take() { return std::move(result); }

private:
  uint32_t idOf(const T &value) {
    size_t key = hash(value);
    for (auto [entry, end] = ids.equal_range(key); entry != end; ++entry)
      if (equal(result.table[entry->second], value))
        return entry->second;
    auto id = static_cast<uint32_t>(result.table.size());
    result.table.push_back(value);
    ids.emplace(key, id);
    return id;
  }

  Equal equal;
  Hash hash;
  std::unordered_multimap<size_t, uint32_t> ids;
  RankRuns<T> result;
};

} // namespace dagplan
