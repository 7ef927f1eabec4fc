// Chooses the JSON form of each fact about ranks, compares facts with a stored
// copy, and summarizes them as text.

#include "dagplan/Format/RankMap/Facts.h"

#include <charconv>
#include <cstdio>

namespace dagplan {
namespace {

using Fact = RawJson;
using Groups = std::vector<RankGroup<Fact>>;

std::optional<double> numberOf(const Fact &fact) {
  double number = 0;
  const char *end = fact.text.data() + fact.text.size();
  if (std::from_chars(fact.text.data(), end, number).ptr != end)
    return std::nullopt;
  return number;
}

std::string brief(const Fact &fact) {
  constexpr size_t maxLength = 60;
  if (fact.text.size() > maxLength)
    return fact.text.substr(0, maxLength) + "...";
  std::optional<double> number = numberOf(fact);
  if (!number || fact.text.find('.') == std::string::npos)
    return fact.text;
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

bool coversAll(const RankPatch<Fact> &patch, uint64_t ranks) {
  for (const RankSpan<Fact> &span : patch.spans())
    ranks -= span.range.size();
  return ranks == 0;
}

void writeFact(JsonWriter &json, const RankPatch<Fact> &patch, uint64_t ranks) {
  if (!coversAll(patch, ranks))
    return json.value(patch);
  if (ranks == 1 || patch.spans().size() < ranks) {
    RankMap<Fact> map(ranks);
    map.merge(patch);
    return json.value(map);
  }
  json.object([&] {
    json.key("shape").tuple(ranks);
    json.field("rep", "dense");
    json.key("values").array(patch.spans(), [&](const RankSpan<Fact> &span) {
      json.value(span.value);
    });
  });
}

/// Returns the first rank at which the two lists differ.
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

void RankFacts::addFact(std::string_view name, int64_t rank,
                        const RawJson &fact) {
  RankRange range{static_cast<uint64_t>(rank), static_cast<uint64_t>(rank) + 1};
  requireInBounds(range, ranks);
  auto entry =
      std::ranges::find(patches, name, &decltype(patches)::value_type::first);
  if (entry == patches.end())
    entry = patches.emplace(entry, name, RankPatch<Fact>());
  entry->second.add(range, fact);
}

void RankFacts::addFields(int64_t rank, std::string_view object) {
  JsonField fields = JsonField::parse(object, "a report");
  for (const std::string &name : fields.keys())
    addFact(name, rank, fields[name].as<Fact>());
}

void writeJson(JsonWriter &json, const RankFacts &facts) {
  json.object([&] {
    for (const auto &[name, patch] : facts.patches)
      writeFact(json.key(name), patch, facts.ranks);
  });
}

void RankFacts::requireSame(const JsonField &recorded) const {
  for (const auto &[name, patch] : patches) {
    JsonField field = recorded[name];
    std::vector<RankSpan<Fact>> spans =
        coversAll(patch, ranks) ? field.as<RankMap<Fact>>().spans()
                                : field.as<RankPatch<Fact>>().spans();
    if (std::optional<uint64_t> rank = firstDifference(patch.spans(), spans))
      field.refuse(concat("it is wrong for rank ", *rank));
  }
}

std::string RankFacts::describe() const {
  std::string text;
  for (const auto &[name, patch] : patches)
    if (patch.spans().size() > 1 || patch.spans().front().value.text != "0")
      text += concat("  ", name, ": ",
                     describeValues(groupRanks(patch.spans())), "\n");
  return text;
}

} // namespace dagplan
