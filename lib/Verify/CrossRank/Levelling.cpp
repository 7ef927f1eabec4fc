// Sorts the sends and receives of a job topologically, or reports their cycle.

#include "dagplan/Verify/Levelling.h"

#include "Matching.h"
#include "dagplan/Support/TopologicalOrder.h"
#include "dagplan/Support/Wording.h"

#include <algorithm>
#include <utility>

namespace dagplan {
namespace {

void checkSummary(const MessageSummary &summary, size_t position) {
  if (std::cmp_not_equal(summary.rank, position))
    fail("invalid_record: expected the message summary of rank ", position,
         ", found that of rank ", summary.rank);
  size_t sets = summary.receives.size();
  bool valid = true;
  for (const std::vector<ReceiveSet> &parts : summary.joins) {
    valid &= std::ranges::all_of(parts, [&](size_t k) { return k < sets; });
    ++sets;
  }
  for (const SendEnd &send : summary.sends)
    valid &= !send.waitsFor || *send.waitsFor < sets;
  if (!valid)
    fail("invalid_record: the message summary of rank ", summary.rank,
         " refers to a set of receives that it lacks");
}

/// Records who waits for whom in the whole job. A rank's items are its
/// receives, then its joins, then its sends.
class WaitGraph {
public:
  explicit WaitGraph(std::span<const MessageSummary> summaries)
      : summaries(summaries) {
    size_t items = 0;
    for (const MessageSummary &summary : summaries) {
      starts.push_back(items);
      items += setCount(summary) + summary.sends.size();
    }
    std::vector<std::vector<SendId>> senders = matchMessages(summaries);
    for (const MessageSummary &summary : summaries)
      addRank(summary, senders[summary.rank]);
  }

  std::vector<MessageBatches> level() const {
    TopologicalOrder sorted = sortTopologically(waits);
    if (!sorted.cycle.empty())
      failWithCycle(sorted.cycle);
    // A send's value is its batch, and a set's the highest of its receives'.
    std::vector<int64_t> batches(waits.size(), -1);
    for (size_t item : sorted.order) {
      for (size_t need : waits.needsOf(item))
        batches[item] = std::max(batches[item], batches[need]);
      batches[item] += isSend[item] ? 1 : 0;
    }
    std::vector<MessageBatches> result;
    for (const MessageSummary &summary : summaries) {
      const int64_t *receives = batches.data() + starts[summary.rank];
      const int64_t *sends = receives + setCount(summary);
      result.push_back(
          {.receives = {receives, receives + summary.receives.size()},
           .sends = {sends, sends + summary.sends.size()}});
    }
    return result;
  }

private:
  static size_t setCount(const MessageSummary &summary) {
    return summary.receives.size() + summary.joins.size();
  }

  size_t itemOf(SendId send) const {
    return starts[send.rank] + setCount(summaries[send.rank]) + send.position;
  }

  const MessageSummary &summaryOf(size_t item) const {
    return summaries[std::ranges::upper_bound(starts, item) - starts.begin() -
                     1];
  }

  void addRank(const MessageSummary &summary, std::span<const SendId> senders) {
    for (SendId sender : senders) {
      waits.addItem();
      waits.addNeed(itemOf(sender));
    }
    for (const std::vector<ReceiveSet> &parts : summary.joins) {
      waits.addItem();
      for (ReceiveSet part : parts)
        waits.addNeed(starts[summary.rank] + part);
    }
    isSend.resize(waits.size(), false);
    for (const SendEnd &send : summary.sends) {
      waits.addItem();
      if (send.waitsFor)
        waits.addNeed(starts[summary.rank] + *send.waitsFor);
    }
    isSend.resize(waits.size(), true);
  }

  [[noreturn]] void failWithCycle(std::vector<size_t> cycle) const {
    constexpr size_t maxShown = 16;
    std::ranges::rotate(cycle, std::ranges::find_if(
                                   cycle, [&](size_t k) { return isSend[k]; }));
    std::string lines;
    size_t messages = 0;
    for (size_t item : cycle) {
      messages += isSend[item] ? 1 : 0;
      if (messages > maxShown)
        continue;
      const MessageSummary &summary = summaryOf(item);
      size_t local = item - starts[summary.rank];
      if (isSend[item]) {
        const SendEnd &send = summary.sends[local - setCount(summary)];
        lines += concat("\n  ", send.where, " sends ",
                        describeMessage(summary.rank, send.peer, send.tag));
      } else if (local < summary.receives.size()) {
        const MessageEnd &receive = summary.receives[local];
        lines +=
            concat("\n    only after ", receive.where, " receives ",
                   describeMessage(receive.peer, summary.rank, receive.tag));
      }
    }
    if (messages > maxShown)
      lines +=
          concat("\n  and ", messages - maxShown, " more, back to the first");
    fail("transfer_cycle: the ranks would wait forever, in a cycle of ",
         counted(int64_t(messages), "message"), lines);
  }

  std::span<const MessageSummary> summaries;
  /// The first item of each rank.
  std::vector<size_t> starts;
  Dependencies waits;
  std::vector<bool> isSend;
};

} // namespace

std::vector<MessageBatches>
levelMessages(std::span<const MessageSummary> summaries) {
  for (size_t rank = 0; rank < summaries.size(); ++rank)
    checkSummary(summaries[rank], rank);
  return WaitGraph(summaries).level();
}

} // namespace dagplan
