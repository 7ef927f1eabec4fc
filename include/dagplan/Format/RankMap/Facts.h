#pragma once

#include "dagplan/Format/RankMap/Wire.h"

namespace dagplan {

/// Above this many ranks, a report has rank maps in place of a list of ranks.
constexpr int64_t maxListedRanks = 1024;
/// Beyond this many lines about ranks, a summary describes their facts instead.
constexpr int64_t maxRankLines = 8;

/// Any JSON value, as text without spaces.
struct Fact {
  std::string json;

  bool operator==(const Fact &) const = default;
  size_t hash() const { return HashValue()(json); }
  std::string toJson() const { return json; }
  static Fact fromJson(const JsonField &field) { return {field.print()}; }
};

/// What a plan or a report says of its ranks: one rank map for each name.
class RankFacts {
public:
  RankFacts() = default;
  explicit RankFacts(int64_t ranks) : ranks(ranks) {}

  /// O(1) if each name gets its ranks in rising order.
  template <typename T>
  void add(std::string_view name, int64_t rank, const T &value) {
    addFact(name, rank, {wire::print(value)});
  }

  /// Each field of a JSON object is a fact.
  void addFields(int64_t rank, std::string_view object);

  uint64_t size() const { return ranks; }

  /// An object of maps. A map is dense if no two neighbours agree, and a fact
  /// that only some ranks have is a patch.
  std::string toJson() const;
  /// Throws an Error that names the first fact and rank that differ.
  void requireSame(const JsonField &recorded) const;

  /// One line for each name that is not 0 everywhere: its values with their
  /// ranks, or if there are many, the minimum, median, maximum and the ranks
  /// with the most.
  std::string describe() const;

private:
  void addFact(std::string_view name, int64_t rank, const Fact &fact);
  std::optional<RankMap<Fact>> asMap(const RankPatch<Fact> &patch) const;

  uint64_t ranks = 0;
  std::vector<std::pair<std::string, RankPatch<Fact>>> facts;
};

} // namespace dagplan
