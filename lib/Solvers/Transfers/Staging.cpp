// Decides which arrays travel from where they lie, and which need a copy.

#include "Links.h"

#include <set>

using namespace dagplan::format;

namespace dagplan::transfers {
namespace {

class Stager {
public:
  Stager(const JobTraffic &traffic, bool onGpus,
         std::span<RankSchedule> schedules)
      : traffic(traffic), onGpus(onGpus), schedules(schedules) {}

  void stageReceive(Link &link, EndpointId place) {
    BufferId array = traffic.endpointAt(place).array;
    link.receiver = {link.record.id, array,
                     travelsInPlace(place, link.record)
                         ? array
                         : addBuffer(place, link.record)};
    if (link.receiver.staged != array)
      unpacked.emplace(place.rank, array);
  }

  void stageSend(Link &link, EndpointId place) {
    BufferId array = traffic.endpointAt(place).array;
    bool isOnHost = !onGpus || (traffic.endpointAt(place).writtenOnHost &&
                                !unpacked.contains({place.rank, array}));
    if (isOnHost && travelsInPlace(place, link.record))
      return setSender(link, array, array, Fill::Staged,
                       "it is sent from where it lies");
    auto [copy, isNew] = stagedCopies.try_emplace(
        {place.rank, array, link.record.staging.layout});
    if (!isNew)
      return setSender(link, array, copy->second, Fill::Staged,
                       "an earlier transfer staged it");
    copy->second = addBuffer(place, link.record);
    const char *reason =
        isOnHost ? "it lies outside the arena" : "it lies on a GPU";
    if (traffic.arrayAt(place).layout != link.record.staging.layout)
      reason = "it lies in another layout";
    setSender(link, array, copy->second, Fill::Copy, reason);
  }

  static void setSender(Link &link, BufferId array, BufferId staged, Fill fill,
                        const char *reason) {
    link.record.staging = {link.record.staging.layout, fill};
    link.sender = {link.record.id, array, staged};
    link.reason.append("; ").append(reason);
  }

private:
  /// Only the arena's addresses are the same in every step, as persistent
  /// requests need.
  bool travelsInPlace(EndpointId place, const Transfer &record) const {
    const Buffer &array = traffic.arrayAt(place);
    return array.space == Space::Arena && array.layout == record.staging.layout;
  }

  BufferId addBuffer(EndpointId place, const Transfer &record) {
    std::vector<Buffer> &added = schedules[place.rank].stagingBuffers;
    added.push_back({Space::Arena,
                     DType::UInt8,
                     {record.bytes},
                     0,
                     traffic.arrayAt(place).node});
    return std::ssize(traffic.ranks[place.rank].buffers) + std::ssize(added) -
           1;
  }

  const JobTraffic &traffic;
  bool onGpus;
  std::span<RankSchedule> schedules;
  /// The received arrays that are not where they arrived, with their ranks.
  std::set<std::pair<size_t, BufferId>> unpacked;
  /// The staging buffer of a rank's array in a layout.
  std::map<std::tuple<size_t, BufferId, Layout>, BufferId> stagedCopies;
};

} // namespace

void planStaging(const JobTraffic &traffic, bool onGpus, std::span<Link> links,
                 std::span<const Bundle> bundles,
                 std::span<RankSchedule> schedules) {
  Stager stager(traffic, onGpus, schedules);
  for (Link &link : links)
    if (link.to)
      stager.stageReceive(link, *link.to);
  // Go in the order of sending, so that the first to need a copy makes it.
  for (const Bundle &bundle : bundles)
    for (Link *link : bundle.links) {
      if (link->relayOf) {
        MessagePart brought = links[*link->relayOf].receiver;
        Stager::setSender(*link, brought.array, brought.staged, Fill::Staged,
                          "it is relayed as it arrived");
      } else if (link->from) {
        stager.stageSend(*link, *link->from);
      }
    }
}

} // namespace dagplan::transfers
