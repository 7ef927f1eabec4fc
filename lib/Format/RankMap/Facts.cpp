#include "dagplan/Format/RankMap/Facts.h"

#include <charconv>
#include <cstdio>

namespace dagplan {
namespace {

using Groups = std::vector<RankGroup<Fact>>;

std::optional<double> numberOf(const Fact &fact) {
  double number = 0;
  const char *end = fact.json.data() + fact.json.size();
  if (std::from_chars(fact.json.data(), end, number).ptr != end)
    return std::nullopt;
  return number;
}

std::string brief(const Fact &fact) {
  constexpr size_t maxLength = 60;
  if (fact.json.size() > maxLength)
    return fact.json.substr(0, maxLength) + "...";
  std::optional<double> number = numberOf(fact);
  if (!number || fact.json.find('.') == std::string::npos)
    return fact.json;
  std::string text(32, 0);
  text.resize(std::snprintf(text.data(), text.size(), "%.3g", *number));
  return text;
}

std::string describeSpread(Groups groups) {
  constexpr size_t maxWorst = 3;
  std::ranges::sort(groups, {},
                    [](const auto &group) { return numberOf(group.value); });
  uint64_t count = 0;
  for (const RankGroup<Fact> &group : groups)
    count += countRanks(group.ranks);
  auto median = groups.begin();
  for (uint64_t seen = 0; 2 * (seen += countRanks(median->ranks)) < count;)
    ++median;
  std::string text = concat("min ", brief(groups.front().value), ", median ",
                            brief(median->value), ", max ",
                            brief(groups.back().value), "; most on ");
  for (size_t k = 1; k <= maxWorst; ++k)
    text += concat(k > 1 ? ", then " : "",
                   describeRanks(groups[groups.size() - k].ranks));
  return text;
}

std::string describeValues(const Groups &groups) {
  constexpr size_t maxValues = 3;
  auto isNumber = [](const auto &group) { return !!numberOf(group.value); };
  if (groups.size() > maxValues && std::ranges::all_of(groups, isNumber))
    return describeSpread(groups);
  std::string text;
  for (size_t k = 0; k < std::min(groups.size(), maxValues); ++k)
    text += concat(k > 0 ? "; " : "", brief(groups[k].value), " on ",
                   describeRanks(groups[k].ranks));
  if (groups.size() > maxValues)
    text += concat("; ", groups.size(), " values in all");
  return text;
}

/// The first rank at which they differ.
std::optional<uint64_t> firstDifference(const std::vector<RankSpan<Fact>> &a,
                                        const std::vector<RankSpan<Fact>> &b) {
  auto [x, y] = std::ranges::mismatch(a, b);
  if (x == a.end() && y == b.end())
    return std::nullopt;
  if (x == a.end() || y == b.end())
    return (x == a.end() ? y : x)->range.start;
  if (x->range.start == y->range.start && x->value == y->value)
    return std::min(x->range.end, y->range.end);
  return std::min(x->range.start, y->range.start);
}

} // namespace

void RankFacts::addFact(std::string_view name, int64_t rank, const Fact &fact) {
  RankRange range{static_cast<uint64_t>(rank), static_cast<uint64_t>(rank) + 1};
  requireInBounds(range, ranks);
  auto entry =
      std::ranges::find(facts, name, &decltype(facts)::value_type::first);
  if (entry == facts.end())
    entry = facts.emplace(entry, name, RankPatch<Fact>());
  entry->second.add(range, fact);
}

void RankFacts::addFields(int64_t rank, std::string_view object) {
  JsonField fields = JsonField::parse(object, "a report");
  for (const std::string &name : fields.keys())
    addFact(name, rank, Fact::fromJson(fields[name]));
}

std::optional<RankMap<Fact>>
RankFacts::asMap(const RankPatch<Fact> &patch) const {
  if (ranks > 1 && patch.spans().size() == ranks) {
    std::vector<Fact> values;
    for (const RankSpan<Fact> &span : patch.spans())
      values.push_back(span.value);
    return RankMap<Fact>::dense({ranks}, std::move(values));
  }
  RankMap<Fact> map({ranks});
  map.merge(patch);
  if (std::ranges::count(map.storage().table, Fact()) > 0)
    return std::nullopt;
  return map;
}

std::string RankFacts::toJson() const {
  std::string text = "{";
  for (const auto &[name, patch] : facts) {
    std::optional<RankMap<Fact>> map = asMap(patch);
    text += concat(text.size() > 1 ? "," : "", quoteJson(name), ":",
                   map ? wire::printMap(*map) : wire::printPatch(patch));
  }
  return text + "}";
}

void RankFacts::requireSame(const JsonField &recorded) const {
  for (const auto &[name, patch] : facts) {
    JsonField field = recorded[name];
    std::vector<RankSpan<Fact>> spans =
        asMap(patch) ? wire::parseMap<Fact>(field).spans()
                     : wire::parsePatch<Fact>(field).spans();
    if (std::optional<uint64_t> rank = firstDifference(patch.spans(), spans))
      field.refuse(concat("it is wrong for rank ", *rank));
  }
}

std::string RankFacts::describe() const {
  std::string text;
  for (const auto &[name, patch] : facts)
    if (patch.spans().size() > 1 || patch.spans().front().value.json != "0")
      text += concat("  ", name, ": ",
                     describeValues(groupRanks(patch.spans())), "\n");
  return text;
}

} // namespace dagplan
