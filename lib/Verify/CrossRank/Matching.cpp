// Finds messages that lack an end, have two, or whose ends differ in type.

#include "Matching.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <map>
#include <utility>

namespace dagplan {
namespace {

/// One rank's receives, by source and tag.
using Inbox = std::map<std::pair<int64_t, Tag>, size_t>;

constexpr size_t unmatched = SIZE_MAX;

template <typename... Parts>
[[noreturn]] void failUnmatched(const MessageEnd &end, int64_t source,
                                int64_t dest, const Parts &...parts) {
  fail(end.where,
       ": unmatched_transfer: ", describeMessage(source, dest, end.tag), " ",
       parts...);
}

void checkPeer(const MessageEnd &end, int64_t source, int64_t dest,
               size_t ranks) {
  if (end.peer < 0 || std::cmp_greater_equal(end.peer, ranks))
    failUnmatched(end, source, dest, "names a rank outside a world of size ",
                  ranks);
}

Inbox indexReceives(const MessageSummary &summary, size_t ranks) {
  Inbox inbox;
  for (const MessageEnd &end : summary.receives) {
    checkPeer(end, end.peer, summary.rank, ranks);
    auto [first, isNew] = inbox.try_emplace({end.peer, end.tag}, inbox.size());
    if (!isNew)
      failUnmatched(end, end.peer, summary.rank, "is also received by\n  ",
                    summary.receives[first->second].where);
  }
  return inbox;
}

/// A tag that was misspelt is most likely among those that the peer expects.
std::string listExpectedTags(const Inbox &inbox, int64_t source, int64_t dest) {
  constexpr int maxListed = 3;
  std::string text;
  auto entry = inbox.lower_bound({source, Tag(INT64_MIN)});
  for (int k = 0; entry != inbox.end() && entry->first.first == source;
       ++k, ++entry) {
    if (k == maxListed)
      return text + "\n  ...";
    text += "\n  there is a receive of " +
            describeMessage(source, dest, entry->first.second);
  }
  return text;
}

void checkSameArray(const SendEnd &send, const MessageEnd &receive) {
  if (send.dtype != receive.dtype || send.shape != receive.shape)
    fail("transfer_mismatch: the ends of ",
         describeMessage(receive.peer, send.peer, send.tag), " differ\n  ",
         send.where, " sends ", describeArray(send.dtype, send.shape), "\n  ",
         receive.where, " receives ",
         describeArray(receive.dtype, receive.shape));
}

} // namespace

std::string describeMessage(int64_t source, int64_t dest, const Tag &tag) {
  const auto *text = std::get_if<std::string>(&tag);
  return concat(
      "tag ", text ? concat("\"", *text, "\"") : concat(std::get<int64_t>(tag)),
      " from rank ", source, " to rank ", dest);
}

std::vector<std::vector<SendId>>
matchMessages(std::span<const MessageSummary> summaries) {
  std::vector<Inbox> inboxes;
  std::vector<std::vector<SendId>> senders;
  for (const MessageSummary &summary : summaries) {
    inboxes.push_back(indexReceives(summary, summaries.size()));
    senders.emplace_back(summary.receives.size(),
                         SendId{.rank = unmatched, .position = 0});
  }
  for (const MessageSummary &summary : summaries)
    for (size_t position = 0; position < summary.sends.size(); ++position) {
      const SendEnd &send = summary.sends[position];
      checkPeer(send, summary.rank, send.peer, summaries.size());
      const Inbox &inbox = inboxes[send.peer];
      auto receive = inbox.find({summary.rank, send.tag});
      if (receive == inbox.end())
        failUnmatched(send, summary.rank, send.peer, "has no receive",
                      listExpectedTags(inbox, summary.rank, send.peer));
      SendId &sender = senders[send.peer][receive->second];
      if (sender.rank != unmatched)
        failUnmatched(send, summary.rank, send.peer, "is also sent by\n  ",
                      summary.sends[sender.position].where);
      checkSameArray(send, summaries[send.peer].receives[receive->second]);
      sender = {.rank = static_cast<size_t>(summary.rank),
                .position = position};
    }
  for (const MessageSummary &summary : summaries)
    for (size_t k = 0; k < summary.receives.size(); ++k)
      if (senders[summary.rank][k].rank == unmatched)
        failUnmatched(summary.receives[k], summary.receives[k].peer,
                      summary.rank, "has no send");
  return senders;
}

} // namespace dagplan
