#include "RunReport.h"

#include "dagplan/Support/Fail.h"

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

std::string counted(int64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

/// Right-aligned columns; cells that are too long push the rest along.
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

std::string actionTable(const RankProfile &profile, const runtime::Peaks &peaks,
                        double stepSeconds) {
  std::string text =
      row({"action", "kind", "time", "share", "tiles", "launches", "threads",
           "GFLOP/s", "GB/s", "roofline"});
  for (size_t k = 0; k < profile.actions.size(); ++k) {
    const runtime::ActionProfile &action = profile.actions[k];
    std::vector cells{concat(k), action.kind, duration(action.seconds),
                      percent(action.seconds, stepSeconds)};
    if (action.kind == "group")
      cells.insert(
          cells.end(),
          {concat(action.tiles), concat(action.launches.size()),
           concat(action.threads),
           number("%.1f", gigaRate(action.flops, action.seconds)),
           number("%.1f", gigaRate(action.trafficBytes, action.seconds)),
           percent(rooflineFraction(action, peaks), 1)});
    text += row(cells);
  }
  return text;
}

std::string kernelTable(const RankProfile &profile, double stepSeconds) {
  constexpr size_t maxRows = 15;
  struct Total {
    double seconds = 0;
    int64_t launches = 0;
    const runtime::LaunchProfile *first = nullptr;
  };
  std::map<std::string_view, Total> byKernel;
  for (const runtime::ActionProfile &action : profile.actions)
    for (const runtime::LaunchProfile &launch : action.launches) {
      Total &total = byKernel.try_emplace(launch.kernel, Total{0, 0, &launch})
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

  std::string text = row({"time", "share", "launches", " kernel (first node)"});
  for (const Total &total : totals)
    text +=
        row({duration(total.seconds), percent(total.seconds, stepSeconds),
             concat(total.launches),
             concat(" ", total.first->kernel, " (", total.first->node, ")")});
  return text;
}

std::string profileText(const RankProfile &profile,
                        const runtime::Peaks &peaks) {
  double stepSeconds = 0;
  for (const runtime::ActionProfile &action : profile.actions)
    stepSeconds += action.seconds;
  return concat("\nrank ", profile.rank, ", mean of all steps:\n",
                actionTable(profile, peaks, stepSeconds),
                "\nits slowest kernels:\n", kernelTable(profile, stepSeconds));
}

} // namespace

std::string formatText(const RunReport &report) {
  std::string text = concat(counted(report.steps, "step"), " on ",
                            counted(report.threads, "thread"), ": ",
                            duration(report.stepSeconds.median),
                            " a step (min ", duration(report.stepSeconds.min),
                            ", max ", duration(report.stepSeconds.max), ")\n");
  if (!report.peaks)
    return text;
  text += concat("peaks of this machine on as many threads: ",
                 number("%.1f GFLOP/s, ", report.peaks->flopsPerSecond / 1e9),
                 number("%.1f GB/s\n", report.peaks->bytesPerSecond / 1e9));
  for (const RankProfile &profile : report.profiles)
    text += profileText(profile, *report.peaks);
  return text;
}

} // namespace dagplan
