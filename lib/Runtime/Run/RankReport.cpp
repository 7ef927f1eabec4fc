// Prints a rank's traffic and profile as JSON.

#include "dagplan/Runtime/Run/RankReport.h"

#include <algorithm>

namespace dagplan::runtime {

void mapFields(auto &field, const LaunchProfile &launch) {
  field("kernel", launch.kernel);
  field("symbol", launch.symbol);
  field("node", launch.node);
  field("seconds", launch.seconds);
}

void mapFields(auto &field, const Traffic::Amount &amount) {
  field("count", amount.count);
  field("bytes", amount.bytes);
  field("seconds", amount.seconds);
}

void mapFields(auto &field, const Peaks::Cache &cache) {
  field("bytes", cache.bytes);
  field("gbytes_per_second", cache.bytesPerSecond / 1e9);
}

void mapFields(auto &field, const GpuInfo &gpu) {
  field("ordinal", gpu.ordinal);
  field("name", gpu.name);
}

namespace {

void writeAction(JsonWriter &json, const ActionProfile &action,
                 const std::optional<Peaks> &peaks) {
  json.field("do", action.kind);
  json.field("seconds", action.seconds);
  if (action.kind != "group")
    return;
  json.field("tiles", action.tiles);
  json.field("threads", action.threads);
  json.field("flops", action.flops);
  json.field("traffic_bytes", action.trafficBytes);
  json.field("gflops", gigaRate(action.flops, action.seconds));
  json.field("gbytes_per_second",
             gigaRate(action.trafficBytes, action.seconds));
  if (peaks)
    json.field("roofline", rooflineFraction(action, *peaks));
  json.field("launches", action.launches);
}

void writeRank(JsonWriter &json, const RankReport &report) {
  json.field("rank", report.rank);
  json.field("copied", report.traffic.copied);
  json.field("converted", report.traffic.converted);
  json.field("sent", report.traffic.sent);
  json.field("received", report.traffic.received);
  if (!report.gpus.empty()) {
    json.field("downloaded", report.traffic.downloaded);
    json.field("uploaded", report.traffic.uploaded);
    json.field("gpus", report.gpus);
  }
  if (report.peaks) {
    json.field("peak_gflops", report.peaks->flopsPerSecond / 1e9);
    json.field("peak_gbytes_per_second", report.peaks->bytesPerSecond / 1e9);
    json.field("caches", report.peaks->caches);
  }
  if (report.actions)
    json.key("actions").array(
        *report.actions, [&](const ActionProfile &action) {
          json.object([&] { writeAction(json, action, report.peaks); });
        });
}

/// At best, each cache is full of the data when the work starts, and only the
/// rest comes from memory.
double leastSecondsToMove(int64_t bytes, const Peaks &peaks) {
  double seconds = 0;
  for (const Peaks::Cache &cache : peaks.caches) {
    int64_t held = std::min(bytes, cache.bytes);
    seconds += static_cast<double>(held) / cache.bytesPerSecond;
    bytes -= held;
  }
  return seconds + static_cast<double>(bytes) / peaks.bytesPerSecond;
}

} // namespace

double rooflineFraction(const ActionProfile &action, const Peaks &peaks) {
  double least =
      std::max(static_cast<double>(action.flops) / peaks.flopsPerSecond,
               leastSecondsToMove(action.trafficBytes, peaks));
  return action.seconds > 0 ? least / action.seconds : 0;
}

void writeJson(JsonWriter &json, const RankReport &report) {
  json.object([&] { writeRank(json, report); });
}

} // namespace dagplan::runtime
