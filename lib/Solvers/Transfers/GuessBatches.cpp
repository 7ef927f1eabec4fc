// Takes as a send's batch the number of receives that it waits for.

#include "dagplan/Solvers/Transfers/GuessBatches.h"

#include <algorithm>
#include <bit>

namespace dagplan {
namespace {

/// Counts the receives that each send waits for, with bit sets of 64 at a time.
std::vector<int64_t> countAwaited(const MessageSummary &summary) {
  size_t receives = summary.receives.size();
  std::vector<int64_t> counts(summary.sends.size());
  for (size_t first = 0; first < receives; first += 64) {
    std::vector<uint64_t> members(receives + summary.joins.size());
    for (size_t k = first; k < std::min(first + 64, receives); ++k)
      members[k] = uint64_t{1} << (k - first);
    for (size_t join = 0; join < summary.joins.size(); ++join)
      for (ReceiveSet part : summary.joins[join])
        members[receives + join] |= members[part];
    for (size_t k = 0; k < counts.size(); ++k)
      if (std::optional<ReceiveSet> set = summary.sends[k].waitsFor)
        counts[k] += std::popcount(members[*set]);
  }
  return counts;
}

} // namespace

MessageBatches guessBatches(const MessageSummary &summary) {
  MessageBatches batches{.sends = countAwaited(summary)};
  size_t receives = summary.receives.size();
  // A receive is in the last batch that precedes all sends that wait for it.
  std::vector<int64_t> latest(receives + summary.joins.size(),
                              std::ssize(summary.receives));
  for (size_t k = 0; k < summary.sends.size(); ++k)
    if (std::optional<ReceiveSet> set = summary.sends[k].waitsFor)
      latest[*set] = std::min(latest[*set], batches.sends[k] - 1);
  for (size_t join = summary.joins.size(); join-- > 0;)
    for (ReceiveSet part : summary.joins[join])
      latest[part] = std::min(latest[part], latest[receives + join]);
  latest.resize(receives);
  batches.receives = std::move(latest);
  return batches;
}

} // namespace dagplan
