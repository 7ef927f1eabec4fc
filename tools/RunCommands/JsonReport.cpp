#include "RunReport.h"

#include <nlohmann/json.hpp>

namespace dagplan {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const runtime::ActionProfile &action, const runtime::Peaks &peaks) {
  Json json{{"do", action.kind}, {"seconds", action.seconds}};
  if (action.kind != "group")
    return json;
  json.update(
      {{"tiles", action.tiles},
       {"threads", action.threads},
       {"flops", action.flops},
       {"traffic_bytes", action.trafficBytes},
       {"gflops", gigaRate(action.flops, action.seconds)},
       {"gbytes_per_second", gigaRate(action.trafficBytes, action.seconds)},
       {"roofline", rooflineFraction(action, peaks)}});
  Json &launches = json["launches"] = Json::array();
  for (const runtime::LaunchProfile &launch : action.launches)
    launches.push_back({{"kernel", launch.kernel},
                        {"node", launch.node},
                        {"seconds", launch.seconds}});
  return json;
}

Json toJson(const runtime::Traffic::Amount &amount) {
  return {{"count", amount.count},
          {"bytes", amount.bytes},
          {"seconds", amount.seconds}};
}

std::string formatRank(const RunReport &run, const RankRunReport &rank) {
  Json json{{"rank", rank.rank},
            {"copied", toJson(rank.traffic.copied)},
            {"converted", toJson(rank.traffic.converted)},
            {"sent", toJson(rank.traffic.sent)},
            {"received", toJson(rank.traffic.received)}};
  if (!rank.gpus.empty()) {
    json["downloaded"] = toJson(rank.traffic.downloaded);
    json["uploaded"] = toJson(rank.traffic.uploaded);
    for (const auto &[ordinal, name] : rank.gpus)
      json["gpus"].push_back({{"ordinal", ordinal}, {"name", name}});
  }
  if (rank.peaks) {
    json["peak_gflops"] = rank.peaks->flopsPerSecond / 1e9;
    json["peak_gbytes_per_second"] = rank.peaks->bytesPerSecond / 1e9;
    Json &actions = json["actions"] = Json::array();
    for (const runtime::ActionProfile &action : rank.actions)
      actions.push_back(toJson(action, *rank.peaks));
  }
  return json.dump();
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
