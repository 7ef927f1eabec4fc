#pragma once

#include "dagplan/Format/RankMap/RankMap.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/JsonField.h"
#include "dagplan/Support/JsonText.h"

#include <limits>

/// Rank maps and patches as JSON. Equal ones of one form give equal bytes. A
/// struct has the members `toJson()` and `static fromJson(JsonField)`.
namespace dagplan::wire {

/// A float that JSON has no number for is a string of its bits.
std::string printFloat(double value);
std::string printFloat(float value);
void parseFloat(const JsonField &field, double &value);
void parseFloat(const JsonField &field, float &value);

template <typename T>
std::string print(const T &value) {
  if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    return std::to_string(value);
  } else if constexpr (std::floating_point<T>) {
    return printFloat(value);
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return quoteJson(value);
  } else if constexpr (IsOptional<T>) {
    return value ? print(*value) : "null";
  } else if constexpr (std::ranges::range<T>) {
    std::string text = "[";
    for (const auto &element : value)
      text.append(text.size() > 1 ? "," : "").append(print(element));
    return text + "]";
  } else {
    return value.toJson();
  }
}

template <typename T>
T parse(const JsonField &field) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::same_as<T, bool>) {
    return field.flag();
  } else if constexpr (std::signed_integral<T>) {
    return static_cast<T>(field.integer(Limits::min(), Limits::max()));
  } else if constexpr (std::unsigned_integral<T>) {
    return static_cast<T>(field.natural(Limits::max()));
  } else if constexpr (std::floating_point<T>) {
    T value = 0;
    parseFloat(field, value);
    return value;
  } else if constexpr (std::same_as<T, std::string>) {
    return field.text();
  } else if constexpr (IsOptional<T>) {
    return field.isNull() ? T() : T(parse<typename T::value_type>(field));
  } else if constexpr (std::ranges::range<T>) {
    T list;
    for (const JsonField &element : field.elements())
      list.push_back(parse<typename T::value_type>(element));
    return list;
  } else {
    return T::fromJson(field);
  }
}

std::string printRuns(std::span<const RankRun> runs);
/// They are sorted, and cover exactly `ranks` if that is given.
std::vector<RankRun> parseRuns(const JsonField &field, size_t tableSize,
                               std::optional<uint64_t> ranks);
GridShape parseShape(const JsonField &field);

template <typename T>
std::string printMap(const RankMap<T> &map) {
  const RankRuns<T> &stored = map.storage();
  std::string start = concat(R"({"shape":)", print(map.shape()));
  if (!map.isCompressed())
    return concat(start, R"(,"rep":"dense","values":)", print(stored.table),
                  "}");
  return concat(start, R"(,"rep":"compressed","table":)", print(stored.table),
                R"(,"runs":)", printRuns(stored.runs), "}");
}

template <typename T>
std::string printPatch(const RankPatch<T> &patch) {
  RunBuilder<T> builder;
  for (const auto &[range, value] : patch.spans())
    builder.append(range, value);
  RankRuns<T> built = builder.take();
  return concat(R"({"rep":"patch","table":)", print(built.table), R"(,"runs":)",
                printRuns(built.runs), "}");
}

template <typename T>
RankPatch<T> parseSpans(const JsonField &field, std::optional<uint64_t> ranks) {
  auto table = parse<ValueList<T>>(field["table"]);
  RankPatch<T> patch;
  for (const RankRun &run : parseRuns(field["runs"], table.size(), ranks))
    patch.add(run.range, table[run.id]);
  return patch;
}

/// A compressed map that was not canonical becomes so.
template <typename T>
RankMap<T> parseMap(const JsonField &field) {
  std::string rep = field["rep"].text();
  if (rep != "dense" && rep != "compressed")
    field["rep"].refuse(
        concat(R"(expected "dense" or "compressed", found )", print(rep)));
  GridShape shape = parseShape(field["shape"]);
  uint64_t ranks = countRanks(shape);
  if (rep == "compressed") {
    RankMap<T> map(shape);
    map.merge(parseSpans<T>(field, ranks));
    return map;
  }
  auto values = parse<ValueList<T>>(field["values"]);
  if (values.size() != ranks)
    field["values"].refuse(concat("rank_count: expected ", ranks,
                                  " values, found ", values.size()));
  return RankMap<T>::dense(shape, std::move(values));
}

template <typename T>
RankPatch<T> parsePatch(const JsonField &field) {
  if (std::string rep = field["rep"].text(); rep != "patch")
    field["rep"].refuse(concat(R"(expected "patch", found )", print(rep)));
  return parseSpans<T>(field, std::nullopt);
}

} // namespace dagplan::wire
