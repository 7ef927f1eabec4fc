// The named values that a plan or a report has for each rank, such as its peak
// memory. They print as JSON, or as a few lines of text at any job size.

#pragma once

#include "dagplan/Format/RankMap/RankMapJson.h"

namespace dagplan {

/// Above this many ranks, a report has rank maps in place of a list of ranks.
constexpr int64_t maxListedRanks = 1024;
/// Beyond this many lines about ranks, a summary describes their facts instead.
constexpr int64_t maxRankLines = 8;

/// Holds one rank map for each name. A fact is any value that JSON can hold.
class RankFacts {
public:
  RankFacts() = default;
  explicit RankFacts(int64_t ranks) : ranks(ranks) {}

  /// Takes constant time if each name gets its ranks in rising order.
  void add(std::string_view name, int64_t rank, const auto &value) {
    addFact(name, rank, {toJson(value)});
  }

  /// Adds each field of a JSON object as a fact.
  void addFields(int64_t rank, std::string_view object);

  uint64_t size() const { return ranks; }

  /// Writes an object of maps. A map is dense if no two neighbours agree, and a
  /// fact that only some ranks have is a patch.
  friend void writeJson(JsonWriter &json, const RankFacts &facts);
  /// Throws an Error that names the first fact and rank that differ.
  void requireSame(const JsonField &recorded) const;

  /// Returns one line for each fact that is not 0 everywhere. It lists the
  /// values with their ranks, or if there are many, the minimum, the median,
  /// the maximum and the ranks with the most.
  std::string describe() const;

private:
  void addFact(std::string_view name, int64_t rank, const RawJson &fact);

  uint64_t ranks = 0;
  std::vector<std::pair<std::string, RankPatch<RawJson>>> patches;
};

} // namespace dagplan
