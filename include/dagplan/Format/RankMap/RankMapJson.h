// Lets Support/Json.h read and write rank maps and patches. Equal ones give
// equal bytes.

#pragma once

#include "dagplan/Format/RankMap/RankMap.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Json.h"

namespace dagplan {

void writeJson(JsonWriter &json, const RankRun &run);

/// Refuses runs that are unsorted or point outside the table. If `ranks` is
/// given, the runs must cover exactly that many ranks.
std::vector<RankRun> readRuns(const JsonField &field, size_t tableSize,
                              std::optional<uint64_t> ranks);
/// Reads a map's shape, and returns the number of ranks in it.
uint64_t readRankCount(const JsonField &shape);

template <typename T>
void writeJson(JsonWriter &json, const RankMap<T> &map) {
  json.object([&] {
    json.key("shape").tuple(map.size());
    json.field("rep", "compressed");
    json.field("table", map.storage().table);
    json.field("runs", map.storage().runs);
  });
}

template <typename T>
void writeJson(JsonWriter &json, const RankPatch<T> &patch) {
  RankRuns<T> stored = compressSpans(patch.spans());
  json.object([&] {
    json.field("rep", "patch");
    json.field("table", stored.table);
    json.field("runs", stored.runs);
  });
}

template <typename T>
RankPatch<T> readSpans(const JsonField &field, std::optional<uint64_t> ranks) {
  auto table = field["table"].as<std::vector<T>>();
  RankPatch<T> patch;
  for (const RankRun &run : readRuns(field["runs"], table.size(), ranks))
    patch.add(run.range, table[run.id]);
  return patch;
}

/// Accepts the dense form too, and a compressed form that is not canonical.
template <typename T>
void readJson(const JsonField &field, RankMap<T> &map) {
  std::string rep = field["rep"].text();
  field["rep"].expect(rep == "dense" || rep == "compressed",
                      R"("dense" or "compressed")");
  uint64_t ranks = readRankCount(field["shape"]);
  RankPatch<T> patch;
  if (rep == "compressed") {
    patch = readSpans<T>(field, ranks);
  } else {
    auto values = field["values"].as<std::vector<T>>();
    if (values.size() != ranks)
      field["values"].refuse(concat("rank_count: expected ", ranks,
                                    " values, found ", values.size()));
    for (uint64_t rank = 0; rank < ranks; ++rank)
      patch.add({rank, rank + 1}, values[rank]);
  }
  map = RankMap<T>(ranks);
  map.merge(patch);
}

template <typename T>
void readJson(const JsonField &field, RankPatch<T> &patch) {
  field["rep"].expect(field["rep"].text() == "patch", R"("patch")");
  patch = readSpans<T>(field, std::nullopt);
}

} // namespace dagplan
