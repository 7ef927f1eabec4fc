// The steps of transfer planning, and the working data that they share.

#pragma once

#include "dagplan/Solvers/Transfers/Planner.h"

namespace dagplan::transfers {

/// Names an endpoint by the position of its rank, and its position in that.
struct EndpointId {
  size_t rank, endpoint;
  auto operator<=>(const EndpointId &) const = default;
};

/// A link is a transfer that is being planned. Links are in order of their id.
struct Link {
  format::Transfer record;
  /// These say where it leaves and where it is needed. A peer planned apart has
  /// no endpoint. A relayed link leaves at the receive that brought its array.
  std::optional<EndpointId> from, to;
  /// A relayed link names the link that brought its array.
  std::optional<size_t> relayOf;
  format::MessagePart sender{}, receiver{};
  std::string reason;
};

/// Looks up the endpoints of all ranks.
class JobTraffic {
public:
  explicit JobTraffic(std::span<const RankTraffic> ranks);

  const Endpoint &endpointAt(EndpointId place) const {
    return ranks[place.rank].endpoints[place.endpoint];
  }
  const format::Buffer &arrayAt(EndpointId place) const {
    return ranks[place.rank].buffers[endpointAt(place).array];
  }
  /// Returns the first of the sends that precede `send` with no work between.
  EndpointId pointOf(EndpointId send) const {
    return {send.rank, points[send.rank][send.endpoint]};
  }

  std::span<const RankTraffic> ranks;

private:
  std::vector<std::vector<size_t>> points;
};

/// Pairs the endpoints, and chooses each link's layout.
std::vector<Link> matchEndpoints(const JobTraffic &traffic,
                                 const Options &options);

/// Moves the start of some links to ranks that get the same array earlier.
void planRelays(const JobTraffic &traffic, int64_t fanout,
                std::span<Link> links);

/// A bundle is the links of one message. Bundles are in order of their id,
/// which is also the order in which a rank starts those that it does not relay.
struct Bundle {
  std::vector<Link *> links;
  int64_t id, bytes = 0, channel = 0;
};

/// Combines links into messages, and records for each link its message and its
/// offset within that message.
std::vector<Bundle> bundleLinks(const JobTraffic &traffic,
                                int64_t coalesceBytes, std::span<Link> links);

/// Decides for each link how its bytes get into the message, and which buffer
/// each end uses.
void planStaging(const JobTraffic &traffic, bool onGpus, std::span<Link> links,
                 std::span<const Bundle> bundles,
                 std::span<RankSchedule> schedules);

/// Fills in the records, messages and actions.
void schedule(const JobTraffic &traffic, std::span<const Link> links,
              std::span<const Bundle> bundles,
              std::span<RankSchedule> schedules);

} // namespace dagplan::transfers
