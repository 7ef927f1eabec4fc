// Prints the report of `dagplan run --json`.

#include "RunReport.h"

namespace dagplan {
namespace {

std::string formatRankAsJson(const RunReport &, const RankReport &rank) {
  return toJson(rank);
}

std::string joinAsJson(const RunReport &run,
                       const std::vector<std::string> &ranks) {
  auto writeFields = [&](JsonWriter &json) {
    json.field("steps",
               run.steps +
                   (run.checkpoints ? run.checkpoints->resumedFrom : 0));
    json.field("threads", run.threads);
    json.key("step_seconds").object([&] {
      json.field("min", run.stepSeconds.min);
      json.field("median", run.stepSeconds.median);
      json.field("max", run.stepSeconds.max);
    });
    if (run.checkpoints)
      json.field("checkpoints", *run.checkpoints);
    json.field("facts", factsOf(run));
    if (run.worldSize <= maxListedRanks || run.profiled)
      json.key("ranks").array(ranks, [&](const auto &rank) { json.raw(rank); });
  };
  return jsonObject(writeFields) + "\n";
}

} // namespace

const ReportFormat jsonReport{formatRankAsJson, joinAsJson};

} // namespace dagplan
