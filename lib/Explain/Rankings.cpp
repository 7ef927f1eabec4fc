// Adds up work by source line and by kernel.

#include "Rankings.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace dagplan::report {
namespace {

std::vector<LineWork> mergeLines(const auto &owners) {
  llvm::MapVector<llvm::StringRef, int64_t> flops;
  for (const auto &owner : owners)
    for (const LineWork &work : owner.lines)
      flops[work.line] += work.flops;
  std::vector<LineWork> lines;
  for (auto [line, sum] : flops)
    lines.push_back({line.str(), sum});
  keepLargest(lines, lines.size(),
              [](const LineWork &work) { return work.flops; });
  return lines;
}

} // namespace

std::vector<LineWork> linesOf(std::span<const LaunchFacts> launches) {
  return mergeLines(launches);
}

std::vector<LineWork> linesOf(const Rank &rank) {
  return mergeLines(rank.actions);
}

std::vector<KernelCost> kernelsOf(const Rank &rank) {
  bool isMeasured = llvm::any_of(rank.actions, [](const ActionFacts &action) {
    return llvm::any_of(action.launches, [](const LaunchFacts &launch) {
      return launch.seconds > 0;
    });
  });
  auto costOf = [&](const auto &work) {
    return isMeasured ? work.seconds : double(work.flops);
  };
  llvm::MapVector<int64_t, KernelCost> byKernel;
  for (int64_t action = 0; action < std::ssize(rank.actions); ++action)
    for (auto [k, launch] : llvm::enumerate(rank.actions[action].launches)) {
      int64_t kernel = rank.group(action)->launches[k].kernel;
      KernelCost &cost = byKernel[kernel];
      cost.kernel = kernel;
      ++cost.launches;
      cost.flops += launch.flops;
      cost.seconds += launch.seconds;
      if (!cost.launch || costOf(launch) > costOf(*cost.launch)) {
        cost.launch = &launch;
        cost.action = action;
      }
    }
  auto costs = llvm::make_second_range(byKernel);
  std::vector<KernelCost> kernels(costs.begin(), costs.end());
  keepLargest(kernels, kernels.size(), costOf);
  return kernels;
}

std::optional<int64_t> messageOf(const format::Action &action) {
  if (const auto *start = std::get_if<format::Start>(&action))
    return start->message;
  if (const auto *wait = std::get_if<format::Wait>(&action))
    return wait->message;
  return std::nullopt;
}

} // namespace dagplan::report
