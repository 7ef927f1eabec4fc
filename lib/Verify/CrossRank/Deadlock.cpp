// Simulates the starts and waits of all ranks, to find a deadlock. An event is
// encoded as a line of fields that each end in a tab: "start" or "wait", the
// direction, the peer, the channel and the first tag.

#include "dagplan/Verify/CrossRank.h"

#include "SplitText.h"
#include "dagplan/Support/Fail.h"

#include <charconv>
#include <numeric>
#include <set>

namespace dagplan::format {
namespace {

struct Event {
  bool waits, sends;
  int64_t peer, channel;
  std::string_view tag;
};

int64_t parseInteger(std::string_view text) {
  int64_t value = -1;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::vector<Event> parseEvents(std::string_view order, int64_t ranks) {
  std::vector<Event> events;
  for (std::string_view line : splitTerminated(order, '\n')) {
    std::vector<std::string_view> fields = splitTerminated(line, '\t');
    Event event{
        fields.at(0) == "wait", fields.at(1) == directionName(Direction::Send),
        parseInteger(fields.at(2)), parseInteger(fields.at(3)), fields.at(4)};
    if (event.peer < 0 || event.peer >= ranks)
      fail("unmatched_transfer: tag ", event.tag, " names rank ", event.peer,
           " of ", ranks);
    events.push_back(event);
  }
  return events;
}

/// A rank, part of the way through its events.
struct RankProgress {
  std::vector<Event> events;
  size_t next = 0;
  /// The messages that the rank has started, by direction, peer and channel.
  std::set<std::tuple<bool, int64_t, int64_t>> started;

  bool finished() const { return next == events.size(); }
};

[[noreturn]] void reportStuck(const std::vector<RankProgress> &ranks,
                              int64_t rank) {
  auto describe = [&](int64_t waiter) {
    const Event &event = ranks[waiter].events[ranks[waiter].next];
    return concat("rank ", waiter, " waits for rank ", event.peer,
                  event.sends ? " to receive tag " : " to send tag ",
                  event.tag);
  };
  auto awaited = [&](int64_t waiter) {
    return ranks[waiter].events[ranks[waiter].next].peer;
  };
  for (std::set<int64_t> seen; seen.insert(rank).second; rank = awaited(rank))
    if (ranks[awaited(rank)].finished())
      fail("unmatched_transfer: ", describe(rank), ", which it never does");
  std::string cycle = "\n  " + describe(rank);
  for (int64_t other = awaited(rank); other != rank; other = awaited(other))
    cycle += "\n  " + describe(other);
  fail("transfer_cycle: the ranks would deadlock:", cycle);
}

} // namespace

std::string encodeOrder(const RankPlan &rank) {
  std::string text;
  auto add = [&](const Action &action, int64_t index) {
    const Message &message = rank.messages[index];
    const Transfer &first = transferOf(rank, message.parts.front());
    text += concat(actionName(action), "\t", directionName(message.direction),
                   "\t", peerOf(rank, message), "\t", message.channel, "\t",
                   describeTag(first.tag), "\t\n");
  };
  for (const Action &action : rank.actions) {
    if (const auto *start = std::get_if<Start>(&action))
      add(action, start->message);
    else if (const auto *wait = std::get_if<Wait>(&action))
      add(action, wait->message);
  }
  return text;
}

void verifyOrder(std::span<const std::string> orders) {
  std::vector<RankProgress> ranks;
  for (const std::string &order : orders)
    ranks.push_back({parseEvents(order, std::ssize(orders))});
  std::vector<int64_t> runnable(ranks.size());
  std::iota(runnable.begin(), runnable.end(), 0);
  while (!runnable.empty()) {
    int64_t rank = runnable.back();
    runnable.pop_back();
    for (RankProgress &progress = ranks[rank]; !progress.finished();
         ++progress.next) {
      const Event &event = progress.events[progress.next];
      if (!event.waits) {
        progress.started.emplace(event.sends, event.peer, event.channel);
        runnable.push_back(event.peer);
      } else if (!ranks[event.peer].started.contains(
                     {!event.sends, rank, event.channel})) {
        break;
      }
    }
  }
  for (int64_t rank = 0; rank < std::ssize(ranks); ++rank)
    if (!ranks[rank].finished())
      reportStuck(ranks, rank);
}

} // namespace dagplan::format
