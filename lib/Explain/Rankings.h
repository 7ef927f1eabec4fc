#pragma once

#include "dagplan/Explain/Report.h"

#include <algorithm>

/// What costs most.
namespace dagplan::report {

/// Largest first, and equal ones in the order that they had.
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

/// Each line once, with the most flops first.
std::vector<LineWork> linesOf(std::span<const LaunchFacts> launches);
std::vector<LineWork> linesOf(const Rank &rank);

/// All launches of one compiled kernel.
struct KernelCost {
  int64_t kernel = 0, launches = 0, flops = 0;
  double seconds = 0;
  /// Its costliest launch, and the group of that.
  const LaunchFacts *launch = nullptr;
  int64_t action = 0;
};

/// By time if that was measured, and else by flops.
std::vector<KernelCost> kernelsOf(const Rank &rank);

/// The position of the message that a start or a wait is for.
std::optional<int64_t> messageOf(const format::Action &action);

} // namespace dagplan::report
