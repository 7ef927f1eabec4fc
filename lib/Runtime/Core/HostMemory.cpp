// Sums the memory that ranks want under each limit that they share.

#include "dagplan/Runtime/Core/HostMemory.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>

namespace dagplan::runtime {

std::vector<Demand> sumDemands(Communicator *communicator, int64_t bytes,
                               const std::vector<MemoryLimit> &limits) {
  // Each rank of the host fills one row with its bytes and the ids of its
  // limits. A rank with more limits than a row holds is not counted in its
  // innermost control groups.
  constexpr size_t rowWords = 16;
  std::vector<int64_t> ranks =
      communicator ? communicator->ranksOnHost() : std::vector<int64_t>{0};
  auto own =
      size_t(std::ranges::find(ranks, communicator ? communicator->rank() : 0) -
             ranks.begin());
  std::vector<uint64_t> table(ranks.size() * rowWords);
  table[own * rowWords] = bytes;
  for (size_t k = 0; k < std::min(limits.size(), rowWords - 1); ++k)
    table[own * rowWords + 1 + k] = limits[k].id;
  if (communicator)
    communicator->sumOnHost(table);

  std::vector<Demand> demands;
  for (const MemoryLimit &limit : limits) {
    Demand &demand = demands.emplace_back(limit);
    for (size_t rank = 0; rank < ranks.size(); ++rank) {
      auto row = std::span(table).subspan(rank * rowWords, rowWords);
      if (rank != own && std::ranges::count(row.subspan(1), limit.id) == 0)
        continue;
      demand.earlierBytes += rank < own ? int64_t(row[0]) : 0;
      demand.allBytes += int64_t(row[0]);
      ++demand.ranks;
    }
  }
  return demands;
}

void requireRoomForAll(std::span<const Demand> demands,
                       std::string_view purpose) {
  for (const Demand &demand : demands)
    demand.limit.require(demand.allBytes,
                         demand.ranks == 1
                             ? std::string(purpose)
                             : concat(purpose, " of ", demand.ranks, " ranks"));
}

int64_t roomAfterEarlierRanks(std::span<const Demand> demands) {
  int64_t room = INT64_MAX;
  for (const Demand &demand : demands)
    room = std::min(room, demand.limit.availableBytes - demand.earlierBytes);
  return room;
}

} // namespace dagplan::runtime
