// Declares the report that `dagplan run` prints at its end.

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
  /// These have an entry for every rank once the root has gathered them.
  std::vector<runtime::Traffic> traffic;
  std::vector<std::string> devices;
};

/// Returns "cpu", or a list such as "GPU 0 (NVIDIA H100)".
std::string describeDevices(const RankReport &rank);
/// Returns each rank's devices, and its traffic over all steps.
RankFacts factsOf(const RunReport &run);

/// Each process formats its own ranks, and the root joins the texts.
std::string formatRankAsText(const RunReport &run, const RankReport &rank);
std::string joinAsText(const RunReport &run,
                       const std::vector<std::string> &ranks);

/// Collects the figures of all processes, and prints the report in the root.
/// `run` comes with this process's step times, and without traffic or devices.
void printRunReport(RunReport run, const runtime::Job &job,
                    const runtime::ProcessGroup &processes, bool asJson);

} // namespace dagplan
