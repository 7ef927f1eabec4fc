// Writes the runs of a rank map, and validates those that are read.

#include "dagplan/Format/RankMap/RankMapJson.h"

namespace dagplan {

void writeJson(JsonWriter &json, const RankRun &run) {
  json.object([&] {
    json.field("start", run.range.start);
    json.field("end", run.range.end);
    json.field("id", run.id);
  });
}

std::vector<RankRun> readRuns(const JsonField &field, size_t tableSize,
                              std::optional<uint64_t> ranks) {
  std::vector<RankRun> runs;
  uint64_t done = 0;
  for (const JsonField &entry : field.elements()) {
    RankRun run{{entry["start"].as<uint64_t>(), entry["end"].as<uint64_t>()},
                entry["id"].as<uint32_t>()};
    auto [start, end] = run.range;
    if (start < done)
      entry["start"].refuse(
          concat("it is ", start, ", and the span before ends at ", done));
    if (ranks && start > done)
      entry["start"].refuse(concat("there is a gap at rank ", done));
    if (end <= start)
      entry["end"].refuse(concat("the span ", start, "..", end, " is empty"));
    if (ranks && end > *ranks)
      entry["end"].refuse(
          concat("it is ", end, ", and there are ", *ranks, " ranks"));
    if (run.id >= tableSize)
      entry["id"].refuse(concat("it is ", run.id, ", and the table has ",
                                tableSize, " entries"));
    done = end;
    runs.push_back(run);
  }
  if (ranks && done < *ranks)
    field.refuse(concat("there is a gap at rank ", done));
  return runs;
}

uint64_t readRankCount(const JsonField &shape) {
  auto extents = shape.as<std::vector<uint64_t>>();
  uint64_t count = std::ranges::count(extents, 0) > 0 ? 0 : 1;
  for (uint64_t extent : extents)
    if (__builtin_mul_overflow(count, extent, &count))
      shape.refuse("rank_count: a grid has fewer than 2^64 ranks");
  return count;
}

} // namespace dagplan
