// Prints the report of `dagplan run --json`.

#include "RunReport.h"

#include <nlohmann/json.hpp>

namespace dagplan {
namespace {

using Json = nlohmann::ordered_json;

std::string formatRank(const RunReport &, const RankReport &rank) {
  return printJson(rank);
}

std::string join(const RunReport &run, const std::vector<std::string> &ranks) {
  Json json{{"steps", run.steps},
            {"threads", run.threads},
            {"step_seconds",
             {{"min", run.stepSeconds.min},
              {"median", run.stepSeconds.median},
              {"max", run.stepSeconds.max}}}};
  if (run.checkpoints) {
    json["steps"] = run.checkpoints->resumedFrom + run.steps;
    json["checkpoints"] = Json::parse(printSummary(*run.checkpoints));
  }
  json["facts"] = Json::parse(factsOf(run).toJson());
  if (run.worldSize <= maxListedRanks || run.profiled)
    for (const std::string &rank : ranks)
      json["ranks"].push_back(Json::parse(rank));
  return json.dump() + "\n";
}

} // namespace

const ReportFormat jsonReport{formatRank, join};

} // namespace dagplan
