#pragma once

#include "StepTimes.h"
#include "dagplan/Format/RankMap/Facts.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"
#include "dagplan/Runtime/Core/Profile.h"

#include <optional>

namespace dagplan {

struct RankRunReport {
  int64_t rank;
  runtime::Traffic traffic;
  std::vector<runtime::GpuInfo> gpus;
  /// Filled by --profile.
  std::optional<runtime::Peaks> peaks;
  std::vector<runtime::ActionProfile> actions;
};

struct RunReport {
  /// Restored steps are not among the `steps`.
  int64_t steps, threads, worldSize;
  StepTimes::Summary stepSeconds;
  bool profiled;
  /// Of all ranks, by the time that the pieces are joined.
  std::vector<runtime::Traffic> traffic;
  std::vector<std::string> devices;
  std::optional<checkpoint::Summary> checkpoints;
};

/// "cpu", or such as "GPU 0 (NVIDIA H100)".
std::string describeDevices(const RankRunReport &rank);
/// Over all steps.
RankFacts factsOf(const RunReport &run);

/// Each process formats its own ranks, and one joins the pieces.
struct ReportFormat {
  std::string (*formatRank)(const RunReport &run, const RankRunReport &rank);
  std::string (*join)(const RunReport &run,
                      const std::vector<std::string> &ranks);
};

extern const ReportFormat jsonReport, textReport;

/// In 10^9 a second, or 0 if no time passed.
inline double gigaRate(int64_t amount, double seconds) {
  return seconds > 0 ? static_cast<double>(amount) / seconds / 1e9 : 0;
}

/// The least time that the peaks allow an action, over the time that it took.
inline double rooflineFraction(const runtime::ActionProfile &action,
                               const runtime::Peaks &peaks) {
  return 1e9 *
         std::max(gigaRate(action.flops, action.seconds) / peaks.flopsPerSecond,
                  gigaRate(action.trafficBytes, action.seconds) /
                      peaks.bytesPerSecond);
}

} // namespace dagplan
