// Posts receives at the start of a step and waits for them where they are
// needed. Sends start where their data is ready, and are awaited at the end.

#include "Links.h"

#include <algorithm>

using namespace dagplan::format;

namespace dagplan::transfers {
namespace {

int64_t addMessage(const Bundle &bundle, Direction direction,
                   RankSchedule &schedule) {
  Message message{bundle.id, direction, bundle.channel, bundle.bytes};
  for (const Link *link : bundle.links)
    message.parts.push_back(direction == Direction::Send ? link->sender
                                                         : link->receiver);
  schedule.messages.push_back(std::move(message));
  return std::ssize(schedule.messages) - 1;
}

void scheduleReceive(const Bundle &bundle, std::span<RankSchedule> schedules) {
  std::optional<EndpointId> needed =
      (*std::ranges::min_element(bundle.links, {}, &Link::to))->to;
  if (!needed)
    return;
  RankSchedule &schedule = schedules[needed->rank];
  int64_t message = addMessage(bundle, Direction::Receive, schedule);
  schedule.first.emplace_back(Start{message});
  schedule.atEndpoint[needed->endpoint].emplace_back(Wait{message});
}

void scheduleSend(const Bundle &bundle, std::span<RankSchedule> schedules) {
  std::optional<EndpointId> ready = bundle.links.front()->from;
  if (!ready)
    return;
  RankSchedule &schedule = schedules[ready->rank];
  int64_t message = addMessage(bundle, Direction::Send, schedule);
  schedule.atEndpoint[ready->endpoint].emplace_back(Start{message});
  schedule.last.emplace_back(Wait{message});
}

} // namespace

void schedule(const JobTraffic &traffic, std::span<const Link> links,
              std::span<const Bundle> bundles,
              std::span<RankSchedule> schedules) {
  for (size_t k = 0; k < schedules.size(); ++k)
    schedules[k].atEndpoint.resize(traffic.ranks[k].endpoints.size());
  for (const Link &link : links)
    for (std::optional<EndpointId> end : {link.from, link.to})
      if (end && schedules[end->rank]
                     .reasons.emplace(link.record.id, link.reason)
                     .second)
        schedules[end->rank].transfers.push_back(link.record);
  // Receives come first, so that a relay waits before it sends.
  for (const Bundle &bundle : bundles)
    scheduleReceive(bundle, schedules);
  for (const Bundle &bundle : bundles)
    scheduleSend(bundle, schedules);
}

} // namespace dagplan::transfers
