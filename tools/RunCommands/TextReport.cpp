// Prints the report of `dagplan run` for people, with the tables of --profile.

#include "RunReport.h"

#include "dagplan/Support/Wording.h"

#include <cstdio>
#include <map>

namespace dagplan {
namespace {

std::string number(const char *format, double value) {
  std::string text(64, 0);
  text.resize(std::snprintf(text.data(), text.size(), format, value));
  return text;
}

std::string duration(double seconds) {
  if (seconds >= 1)
    return number("%.2f s", seconds);
  return seconds >= 1e-3 ? number("%.2f ms", seconds * 1e3)
                         : number("%.2f us", seconds * 1e6);
}

/// Aligns the cells to the right. One that is too long pushes the rest along.
std::string row(const std::vector<std::string> &cells) {
  constexpr size_t width = 10;
  std::string text;
  for (const std::string &cell : cells)
    text += std::string(width - std::min(cell.size(), width - 1), ' ') + cell;
  return text + "\n";
}

std::string percent(double part, double whole) {
  return number("%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

using Actions = std::vector<runtime::ActionProfile>;

std::string actionTable(const Actions &actions, const runtime::Peaks &peaks,
                        double stepSeconds) {
  std::string text =
      row({"action", "kind", "time", "share", "tiles", "launches", "threads",
           "GFLOP/s", "GB/s", "roofline"});
  for (size_t k = 0; k < actions.size(); ++k) {
    const runtime::ActionProfile &action = actions[k];
    std::vector cells{concat(k), action.kind, duration(action.seconds),
                      percent(action.seconds, stepSeconds)};
    if (action.kind == "group")
      cells.insert(
          cells.end(),
          {concat(action.tiles), concat(action.launches.size()),
           action.threads > 0 ? concat(action.threads) : "",
           number("%.1f", runtime::gigaRate(action.flops, action.seconds)),
           number("%.1f",
                  runtime::gigaRate(action.trafficBytes, action.seconds)),
           percent(rooflineFraction(action, peaks), 1)});
    text += row(cells);
  }
  return text;
}

std::string kernelTable(const Actions &actions, double stepSeconds) {
  constexpr size_t maxRows = 15;
  struct Total {
    double seconds = 0;
    int64_t launches = 0;
    const runtime::LaunchProfile *first = nullptr;
  };
  std::map<std::string_view, Total> byKernel;
  for (const runtime::ActionProfile &action : actions)
    for (const runtime::LaunchProfile &launch : action.launches) {
      Total &total = byKernel.try_emplace(launch.symbol, Total{0, 0, &launch})
                         .first->second;
      total.seconds += launch.seconds;
      ++total.launches;
    }
  std::vector<Total> totals;
  totals.reserve(byKernel.size());
  for (const auto &entry : byKernel)
    totals.push_back(entry.second);
  std::ranges::sort(totals, std::greater(), &Total::seconds);
  totals.resize(std::min(totals.size(), maxRows));

  std::string text =
      row({"time", "share", "launches", " what it computes (first node)"});
  for (const Total &total : totals)
    text +=
        row({duration(total.seconds), percent(total.seconds, stepSeconds),
             concat(total.launches),
             concat(" ", total.first->kernel, " (", total.first->node, ")")});
  return text;
}

std::string cachesText(const runtime::Peaks &peaks) {
  if (peaks.caches.empty())
    return "";
  return number(" from memory, up to %.1f GB/s from caches",
                peaks.caches.front().bytesPerSecond / 1e9);
}

std::string profileText(const RankReport &rank, const Actions &actions,
                        const runtime::Peaks &peaks) {
  double stepSeconds = 0;
  for (const runtime::ActionProfile &action : actions)
    stepSeconds += action.seconds;
  return concat("\nrank ", rank.rank, ", mean of all steps; its ",
                rank.gpus.empty() ? "threads'" : "GPUs'", " peaks are ",
                number("%.1f GFLOP/s and ", peaks.flopsPerSecond / 1e9),
                number("%.1f GB/s", peaks.bytesPerSecond / 1e9),
                cachesText(peaks), ":\n",
                actionTable(actions, peaks, stepSeconds),
                "\nits slowest kernels:\n", kernelTable(actions, stepSeconds));
}

std::string trafficText(const RankReport &rank, int64_t steps) {
  std::string text;
  auto add = [&](std::string_view verb,
                 const runtime::Traffic::Amount &amount) {
    if (amount.count > 0)
      text += concat(text.empty() ? "" : ", ", verb, " ", amount.bytes / steps,
                     " bytes in ",
                     duration(amount.seconds / static_cast<double>(steps)));
  };
  add("copied", rank.traffic.copied);
  add("converted", rank.traffic.converted);
  add("downloaded", rank.traffic.downloaded);
  add("uploaded", rank.traffic.uploaded);
  add("sent", rank.traffic.sent);
  add("received", rank.traffic.received);
  return text.empty() ? ""
                      : concat("rank ", rank.rank, ", each step: ", text, "\n");
}

std::string gpuText(const RankReport &rank) {
  return rank.gpus.empty() ? ""
                           : concat("rank ", rank.rank, " ran on ",
                                    describeDevices(rank), "\n");
}

} // namespace

std::string formatRankAsText(const RunReport &run, const RankReport &rank) {
  std::string usage = gpuText(rank) + trafficText(rank, run.steps);
  if (rank.actions && rank.peaks)
    return profileText(rank, *rank.actions, *rank.peaks) + usage;
  return run.worldSize <= maxRankLines ? usage : "";
}

std::string joinAsText(const RunReport &run,
                       const std::vector<std::string> &ranks) {
  std::string text = concat(
      counted(run.steps, "step"),
      run.worldSize > 1 ? " of " + counted(run.worldSize, "rank") : "", " on ",
      counted(run.threads, "thread"), run.worldSize > 1 ? " per process" : "",
      ": ", duration(run.stepSeconds.median), " a step (min ",
      duration(run.stepSeconds.min), ", max ", duration(run.stepSeconds.max),
      ")\n");
  if (run.checkpoints && run.checkpoints->saves > 0)
    text += concat("saved ", counted(run.checkpoints->saves, "checkpoint"),
                   ", the last of step ", run.checkpoints->lastSaved,
                   "; the steps paused for ",
                   duration(run.checkpoints->pauseSeconds), "\n");
  for (const std::string &rank : ranks)
    text += rank;
  if (run.worldSize > maxRankLines)
    text += "over all steps:\n" + factsOf(run).describe();
  return text;
}

} // namespace dagplan
