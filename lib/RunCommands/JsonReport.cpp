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

Json toJson(const std::vector<RankProfile> &profiles,
            const runtime::Peaks &peaks) {
  Json ranks = Json::array();
  for (const RankProfile &profile : profiles) {
    Json actions = Json::array();
    for (const runtime::ActionProfile &action : profile.actions)
      actions.push_back(toJson(action, peaks));
    ranks.push_back({{"rank", profile.rank}, {"actions", std::move(actions)}});
  }
  return {{"peak_gflops", peaks.flopsPerSecond / 1e9},
          {"peak_gbytes_per_second", peaks.bytesPerSecond / 1e9},
          {"ranks", std::move(ranks)}};
}

} // namespace

std::string formatJson(const RunReport &report) {
  Json json{{"steps", report.steps},
            {"threads", report.threads},
            {"step_seconds",
             {{"min", report.stepSeconds.min},
              {"median", report.stepSeconds.median},
              {"max", report.stepSeconds.max}}}};
  if (report.peaks)
    json["profile"] = toJson(report.profiles, *report.peaks);
  return json.dump() + "\n";
}

} // namespace dagplan
