// Combines small transfers into messages, and numbers the messages' channels.

#include "Links.h"

#include "dagplan/Support/Array.h"

using namespace dagplan::format;

namespace dagplan::transfers {
namespace {

/// Links that leave at one point all wait for the same things, so a receiver
/// that waits for one of them can as well wait for all.
std::vector<Bundle> combine(const JobTraffic &traffic, int64_t cap,
                            std::span<Link> links) {
  std::vector<Bundle> bundles;
  std::map<std::pair<EndpointId, int64_t>, size_t> open;
  for (Link &link : links) {
    Transfer &record = link.record;
    size_t number = bundles.size();
    if (link.from && !link.relayOf && cap > 0 && record.bytes <= cap) {
      size_t &last =
          open.try_emplace({traffic.pointOf(*link.from), record.dst}, number)
              .first->second;
      if (last != number &&
          alignUp(bundles[last].bytes, alignment) + record.bytes > cap)
        last = number;
      number = last;
    }
    if (number == bundles.size())
      bundles.push_back({{}, std::ssize(bundles)});
    Bundle &bundle = bundles[number];
    record.message = bundle.id;
    record.offset = alignUp(bundle.bytes, alignment);
    bundle.bytes = record.offset + record.bytes;
    bundle.links.push_back(&link);
  }
  return bundles;
}

/// Channels follow the order of tags, on which ranks planned apart agree.
void numberChannels(std::span<Bundle> bundles) {
  std::map<std::pair<int64_t, int64_t>, std::map<Tag, Bundle *>> byPair;
  for (Bundle &bundle : bundles) {
    const Transfer &first = bundle.links.front()->record;
    byPair[{first.src, first.dst}][first.tag] = &bundle;
  }
  for (const auto &pair : byPair) {
    int64_t channel = 0;
    for (const auto &entry : pair.second)
      entry.second->channel = channel++;
  }
}

} // namespace

std::vector<Bundle> bundleLinks(const JobTraffic &traffic,
                                int64_t coalesceBytes, std::span<Link> links) {
  std::vector<Bundle> bundles = combine(traffic, coalesceBytes, links);
  numberChannels(bundles);
  return bundles;
}

} // namespace dagplan::transfers
