// Finds the costliest source lines, kernels and other items of a report.

#pragma once

#include "dagplan/Explain/Report.h"

#include <algorithm>

namespace dagplan::report {

/// Keeps the `limit` largest items, in falling order. Equal items keep theirs.
template <typename T>
void keepLargest(std::vector<T> &items, size_t limit, auto size) {
  std::vector<std::pair<double, size_t>> order;
  order.reserve(items.size());
  for (const T &item : items)
    order.emplace_back(-static_cast<double>(size(item)), order.size());
  std::ranges::sort(order);
  std::vector<T> kept;
  for (size_t k = 0; k < std::min(limit, order.size()); ++k)
    kept.push_back(std::move(items[order[k].second]));
  items = std::move(kept);
}

/// Each returns every source line once, with the most flops first.
std::vector<LineWork> linesOf(std::span<const LaunchFacts> launches);
std::vector<LineWork> linesOf(const Rank &rank);

/// The total of all launches of one compiled kernel.
struct KernelCost {
  int64_t kernel = 0, launches = 0, flops = 0;
  double seconds = 0;
  /// The costliest launch, and the position of the group that has it.
  const LaunchFacts *launch = nullptr;
  int64_t action = 0;
};

/// Sorts the kernels by falling time if that was measured, and else by flops.
std::vector<KernelCost> kernelsOf(const Rank &rank);

/// Returns the position of the message of a start or a wait.
std::optional<int64_t> messageOf(const format::Action &action);

} // namespace dagplan::report
