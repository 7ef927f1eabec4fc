// Prints a rank's traffic and profile as JSON.

#include "dagplan/Runtime/Run/RankReport.h"

#include <nlohmann/json.hpp>

namespace dagplan::runtime {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const ActionProfile &action, const Peaks &peaks) {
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
  for (const LaunchProfile &launch : action.launches)
    launches.push_back({{"kernel", launch.kernel},
                        {"node", launch.node},
                        {"seconds", launch.seconds}});
  return json;
}

Json toJson(const Traffic::Amount &amount) {
  return {{"count", amount.count},
          {"bytes", amount.bytes},
          {"seconds", amount.seconds}};
}

} // namespace

double rooflineFraction(const ActionProfile &action, const Peaks &peaks) {
  return 1e9 *
         std::max(gigaRate(action.flops, action.seconds) / peaks.flopsPerSecond,
                  gigaRate(action.trafficBytes, action.seconds) /
                      peaks.bytesPerSecond);
}

std::string printJson(const RankReport &rank) {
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
    for (const ActionProfile &action : rank.actions)
      actions.push_back(toJson(action, *rank.peaks));
  }
  return json.dump();
}

} // namespace dagplan::runtime
