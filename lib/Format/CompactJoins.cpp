// Shrinks a message summary without changing what any send waits for.

#include "dagplan/Format/MessageSummary.h"

#include <algorithm>

namespace dagplan {
namespace {

constexpr ReceiveSet unneeded = SIZE_MAX;

/// Returns, for each set, the one join that absorbs it, or itself if shared.
std::vector<ReceiveSet> findOwners(const MessageSummary &summary) {
  size_t receives = summary.receives.size();
  std::vector<ReceiveSet> owners(receives + summary.joins.size(), unneeded);
  for (const SendEnd &send : summary.sends)
    if (send.waitsFor)
      owners[*send.waitsFor] = *send.waitsFor;
  for (ReceiveSet join = owners.size(); join-- > receives;) {
    if (owners[join] == unneeded)
      continue;
    for (ReceiveSet part : summary.joins[join - receives]) {
      bool shared = owners[part] != unneeded && owners[part] != owners[join];
      owners[part] = shared ? part : owners[join];
    }
  }
  for (ReceiveSet receive = 0; receive < receives; ++receive)
    owners[receive] = receive;
  return owners;
}

} // namespace

void compactJoins(MessageSummary &summary) {
  size_t receives = summary.receives.size();
  std::vector<ReceiveSet> owners = findOwners(summary);
  std::vector<ReceiveSet> renamed(owners.size());
  size_t kept = 0;
  for (ReceiveSet set = 0; set < owners.size(); ++set)
    if (owners[set] == set)
      renamed[set] = kept++;

  std::vector<std::vector<ReceiveSet>> joins(kept - receives);
  for (ReceiveSet join = receives; join < owners.size(); ++join)
    for (ReceiveSet part : summary.joins[join - receives])
      if (owners[join] != unneeded && owners[part] == part)
        joins[renamed[owners[join]] - receives].push_back(renamed[part]);
  for (std::vector<ReceiveSet> &parts : joins) {
    std::ranges::sort(parts);
    parts.erase(std::ranges::unique(parts).begin(), parts.end());
  }
  summary.joins = std::move(joins);
  for (SendEnd &send : summary.sends)
    if (send.waitsFor)
      send.waitsFor = renamed[*send.waitsFor];
}

} // namespace dagplan
