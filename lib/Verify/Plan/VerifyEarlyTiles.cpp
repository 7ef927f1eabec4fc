// Checks that running a group's early tiles ahead of other actions changes
// nothing for those actions, and reads nothing that they have yet to write.

#include "VerifyRank.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <map>

namespace dagplan::format {
namespace {

void verifyEarly(const RankPlan &rank, int64_t position) {
  const auto &early = std::get<EarlyTiles>(rank.actions[position]);
  std::map<BufferId, bool> isWritten;
  forEachAccess(rank, rank.actions[early.group],
                [&](BufferId id, bool writes, int64_t) {
                  if (rank.buffers[id].space != Space::Tile)
                    isWritten[id] |= writes;
                });
  for (BufferId id : early.withheld)
    if (auto use = isWritten.find(id);
        use == isWritten.end() || use->second ||
        byteSize(rank.buffers[id]) > byteSize(rank.buffers[early.zeros]))
      fail("it cannot withhold ", describeBuffer(rank, id));
  for (int64_t between = position + 1; between < early.group; ++between) {
    const Action &action = rank.actions[between];
    if (const auto *other = std::get_if<EarlyTiles>(&action);
        other && other->group == early.group)
      fail("action ", between, " names the same group");
    forEachAccess(rank, action, [&](BufferId id, bool writes, int64_t) {
      auto use = isWritten.find(id);
      if (use != isWritten.end() &&
          (use->second || (writes && !std::ranges::count(early.withheld, id))))
        fail("its tiles would overtake action ", between, ", which uses ",
             describeBuffer(rank, id));
    });
  }
}

} // namespace

void verifyEarlyTiles(const RankPlan &rank) {
  for (int64_t k = 0; k < std::ssize(rank.actions); ++k) {
    const auto *early = std::get_if<EarlyTiles>(&rank.actions[k]);
    if (!early)
      continue;
    withErrorContext([&] { return concat("action ", k, " (early_tiles)"); },
                     [&] {
                       if (early->group < k)
                         fail("its group comes before it");
                       verifyEarly(rank, k);
                     });
  }
}

} // namespace dagplan::format
