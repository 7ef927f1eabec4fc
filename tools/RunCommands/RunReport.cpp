// Gathers the times and the traffic of all ranks for the report of a run, and
// prints it as JSON or text.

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
                    const runtime::ProcessGroup &processes, bool asJson) {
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
    texts.push_back(asJson ? toJson(report) : formatRankAsText(run, report));
  }
  run.traffic = gatherValues(processes, run.traffic);
  run.devices = processes.gather(std::move(run.devices));
  texts = processes.gather(std::move(texts));
  if (processes.isRoot())
    std::cout << (asJson ? joinAsJson : joinAsText)(run, texts) << std::flush;
}

} // namespace dagplan
