#pragma once

#include "dagplan/Solvers/Transfers/Planner.h"

namespace dagplan::transfers {

/// An endpoint, by the positions of its rank and of itself in that.
struct Place {
  size_t rank, endpoint;
  auto operator<=>(const Place &) const = default;
};

/// A transfer while it is being planned. Links are listed in order of their id.
struct Link {
  format::Transfer record;
  /// Where it leaves and where it is needed. A peer planned apart has no place.
  /// A relayed link leaves at the receive that brought its array.
  std::optional<Place> from, to;
  /// For a relayed link, the one that brought its array.
  std::optional<size_t> relayOf;
  format::MessagePart sender{}, receiver{};
  std::string reason;
};

/// The ranks, with what the stages of planning ask about them.
class Traffic {
public:
  explicit Traffic(std::span<const RankTraffic> ranks);

  const Endpoint &endpointAt(Place place) const {
    return ranks[place.rank].endpoints[place.endpoint];
  }
  const format::Buffer &arrayAt(Place place) const {
    return ranks[place.rank].buffers[endpointAt(place).array];
  }
  /// The first of a run of sends with nothing between them.
  Place pointOf(Place send) const {
    return {send.rank, points[send.rank][send.endpoint]};
  }

  std::span<const RankTraffic> ranks;

private:
  std::vector<std::vector<size_t>> points;
};

/// Pairs the endpoints, and chooses each link's layout.
std::vector<Link> matchEndpoints(const Traffic &traffic,
                                 const Options &options);

/// Moves the start of some links to ranks that get the same array earlier.
void planRelays(const Traffic &traffic, int64_t fanout, std::span<Link> links);

/// The links of one message. Bundles are listed in order of their id, in which
/// each rank also starts those that it does not relay.
struct Bundle {
  std::vector<Link *> links;
  int64_t id, bytes = 0, channel = 0;
};

/// Gives each link its message and its offset in that.
std::vector<Bundle> bundleLinks(const Traffic &traffic, int64_t coalesceBytes,
                                std::span<Link> links);

/// Gives each link its fill and its buffers at both ends.
void planStaging(const Traffic &traffic, bool onGpus, std::span<Link> links,
                 std::span<const Bundle> bundles,
                 std::span<RankSchedule> schedules);

/// Fills in the records, messages and actions.
void schedule(const Traffic &traffic, std::span<const Link> links,
              std::span<const Bundle> bundles,
              std::span<RankSchedule> schedules);

} // namespace dagplan::transfers
