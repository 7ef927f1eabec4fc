#pragma once

#include "dagplan/Format/RankMap/Facts.h"
#include "dagplan/Runtime/Checkpoint/Checkpointer.h"
#include "dagplan/Runtime/Run/RankReport.h"
#include "dagplan/Runtime/Run/StepTimes.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"

namespace dagplan {

using runtime::RankReport;

struct RunReport {
  /// Restored steps are not among the `steps`.
  int64_t steps, threads, worldSize;
  runtime::StepTimes::Summary stepSeconds;
  bool profiled;
  std::optional<checkpoint::Summary> checkpoints;
  /// Of all ranks, by the time that the pieces are joined.
  std::vector<runtime::Traffic> traffic;
  std::vector<std::string> devices;
};

/// "cpu", or such as "GPU 0 (NVIDIA H100)".
std::string describeDevices(const RankReport &rank);
/// Over all steps.
RankFacts factsOf(const RunReport &run);

/// Each process formats its own ranks, and one joins the pieces.
struct ReportFormat {
  std::string (*formatRank)(const RunReport &run, const RankReport &rank);
  std::string (*join)(const RunReport &run,
                      const std::vector<std::string> &ranks);
};

extern const ReportFormat jsonReport, textReport;

/// Collects the figures of all processes, and prints the report in the root.
/// `run` comes with this process's step times, and without traffic or devices.
void printRunReport(RunReport run, const runtime::Job &job,
                    const runtime::ProcessGroup &processes,
                    const ReportFormat &format);

} // namespace dagplan
