// Gathers the times and the traffic of all ranks for the report of a run.

#include "RunReport.h"

#include <iostream>
#include <map>

namespace dagplan {
namespace {

/// Takes a value for each rank of this process, and gives the root all values.
template <typename T>
std::vector<T> gatherValues(const runtime::ProcessGroup &processes,
                            const std::vector<T> &own) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<std::string> texts;
  for (const T &value : own)
    texts.emplace_back(reinterpret_cast<const char *>(&value), sizeof(T));
  std::vector<T> all;
  for (const std::string &bytes : processes.gather(std::move(texts)))
    bytes.copy(reinterpret_cast<char *>(&all.emplace_back()), sizeof(T));
  return all;
}

} // namespace

std::string describeDevices(const RankReport &rank) {
  std::string text;
  for (const auto &[ordinal, name] : rank.gpus)
    text += concat(text.empty() ? "" : ", ", "GPU ", ordinal, " (", name, ")");
  return text.empty() ? "cpu" : text;
}

RankFacts factsOf(const RunReport &run) {
  using runtime::Traffic;
  RankFacts facts(run.worldSize);
  for (int64_t rank = 0; rank < std::ssize(run.devices); ++rank)
    facts.add("device", rank, run.devices[rank]);
  for (auto [name, member] : {std::pair{"copied", &Traffic::copied},
                              {"converted", &Traffic::converted},
                              {"sent", &Traffic::sent},
                              {"received", &Traffic::received}})
    for (int64_t rank = 0; rank < std::ssize(run.traffic); ++rank) {
      const Traffic::Amount &amount = run.traffic[rank].*member;
      facts.add(concat(name, "_count"), rank, amount.count);
      facts.add(concat(name, "_bytes"), rank, amount.bytes);
      facts.add(concat(name, "_seconds"), rank, amount.seconds);
    }
  return facts;
}

void printRunReport(RunReport run, const runtime::Job &job,
                    const runtime::ProcessGroup &processes,
                    const ReportFormat &format) {
  // Each time is that of the process where it is highest.
  auto &times = run.stepSeconds;
  for (auto [min, median, max] : gatherValues(processes, std::vector{times}))
    times = {std::max(times.min, min), std::max(times.median, median),
             std::max(times.max, max)};
  std::vector<std::string> texts;
  // Ranks that run on the same GPUs, or on none, have the same peaks.
  std::map<std::vector<runtime::GpuInfo>, runtime::Peaks> peaks;
  for (const runtime::Rank *rank : job.ranks()) {
    RankReport report{rank->plan().rank, rank->traffic(), rank->gpus()};
    if (run.profiled) {
      if (!peaks.contains(report.gpus))
        peaks[report.gpus] = rank->measurePeaks();
      report.peaks = peaks[report.gpus];
      report.actions = rank->profile();
    }
    run.traffic.push_back(report.traffic);
    run.devices.push_back(describeDevices(report));
    texts.push_back(format.formatRank(run, report));
  }
  run.traffic = gatherValues(processes, run.traffic);
  run.devices = processes.gather(std::move(run.devices));
  texts = processes.gather(std::move(texts));
  if (processes.isRoot())
    std::cout << format.join(run, texts) << std::flush;
}

} // namespace dagplan
