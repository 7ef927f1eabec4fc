// Pairs sends with receives, and chooses the layout in which each array
// travels.

#include "Links.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

using namespace dagplan::format;

namespace dagplan::transfers {
namespace {

class Matcher {
public:
  Matcher(const JobTraffic &traffic, const Options &options)
      : traffic(traffic), apart(options.apartWorldSize > 0),
        worldSize(apart ? options.apartWorldSize : std::ssize(traffic.ranks)) {}

  std::vector<Link> match() {
    // Sends come first, so that ids rise in the order of sending.
    for (Direction direction : {Direction::Send, Direction::Receive})
      for (size_t rank = 0; rank < traffic.ranks.size(); ++rank)
        for (size_t k = 0; k < traffic.ranks[rank].endpoints.size(); ++k)
          if (traffic.endpointAt({rank, k}).direction == direction)
            add({rank, k});
    for (Link &link : links)
      chooseLayout(link);
    return std::move(links);
  }

private:
  [[noreturn]] void refuse(EndpointId place, std::string_view cause,
                           const auto &...parts) const {
    const std::string &where = traffic.endpointAt(place).where;
    fail(where, where.empty() ? "" : ": ", cause, ": ", parts...);
  }

  void add(EndpointId place) {
    const Endpoint &endpoint = traffic.endpointAt(place);
    const Buffer &array = traffic.arrayAt(place);
    if (endpoint.peer < 0 || endpoint.peer >= worldSize)
      refuse(place, "unmatched_transfer", "there is no rank ", endpoint.peer,
             " among ", worldSize);
    bool sends = endpoint.direction == Direction::Send;
    int64_t own = traffic.ranks[place.rank].rank;
    int64_t src = sends ? own : endpoint.peer,
            dst = sends ? endpoint.peer : own;
    auto [id, isNew] = ids.try_emplace({src, dst, endpoint.tag}, links.size());
    if (isNew)
      links.push_back({{id->second,
                        src,
                        dst,
                        endpoint.tag,
                        array.shape,
                        array.dtype,
                        {Layout::dense(), Fill::Copy}}});
    Link &link = links[id->second];
    std::optional<EndpointId> &end = sends ? link.from : link.to;
    if (end)
      refuse(place, "unmatched_transfer", describeTransfer(link.record),
             " has a second ", directionName(endpoint.direction));
    end = place;
    if (link.from &&
        (array.dtype != link.record.dtype || array.shape != link.record.shape))
      refuse(place, "transfer_mismatch", "it receives ",
             describeArray(array.dtype, array.shape), ", and ",
             traffic.endpointAt(*link.from).where, " sends ",
             describeArray(link.record.dtype, link.record.shape));
  }

  std::pair<Layout, const char *> layoutApart(const Link &link) const {
    EndpointId place = link.from.value_or(link.to.value_or(EndpointId{}));
    if (!apart || link.record.src == link.record.dst)
      refuse(place, "unmatched_transfer", describeTransfer(link.record),
             " has no ", link.from ? "receive" : "send");
    if (!traffic.endpointAt(place).staging.value_or(Layout::dense()).isDense())
      refuse(place, "invalid_layout",
             "a peer that is planned apart cannot know a staging tile");
    return {Layout::dense(), "the peer is planned apart"};
  }

  static std::pair<Layout, const char *>
  layoutBetween(const Endpoint &send, const Endpoint &receive) {
    if (send.staging)
      return {*send.staging, "the send asks for this layout"};
    if (send.layout != receive.layout)
      return {Layout::dense(), "the ends are not whole tiles of one shape"};
    return {send.layout, "both ends have this layout"};
  }

  void chooseLayout(Link &link) const {
    auto [layout, reason] = link.from && link.to
                                ? layoutBetween(traffic.endpointAt(*link.from),
                                                traffic.endpointAt(*link.to))
                                : layoutApart(link);
    Transfer &record = link.record;
    if (!layout.isDense())
      layout = tiledLayout(record.dtype, record.shape, layout.tile);
    record.bytes = storedBytes(record.dtype, record.shape, layout);
    record.staging = {layout, Fill::Copy};
    link.reason = reason;
  }

  const JobTraffic &traffic;
  bool apart;
  int64_t worldSize;
  std::map<std::tuple<int64_t, int64_t, Tag>, int64_t> ids;
  std::vector<Link> links;
};

} // namespace

std::vector<Link> matchEndpoints(const JobTraffic &traffic,
                                 const Options &options) {
  return Matcher(traffic, options).match();
}

} // namespace dagplan::transfers
