// Judges the memory that the ranks of one host are about to take together.

#pragma once

#include "dagplan/Runtime/Transport/Communicator.h"
#include "dagplan/Support/Machine.h"

namespace dagplan::runtime {

/// What the ranks under one limit want.
struct Demand {
  MemoryLimit limit;
  /// Of the ranks before this one, and of all of them.
  int64_t earlierBytes = 0, allBytes = 0, ranks = 0;
};

/// Collective, unless `communicator` is null. Each rank gives the `bytes` that
/// it wants, and its `limits` as they were before any rank took them.
std::vector<Demand> sumDemands(Communicator *communicator, int64_t bytes,
                               const std::vector<MemoryLimit> &limits);

/// Throws an Error that starts with `purpose` if the ranks under one of the
/// limits cannot all have what they want.
void requireRoomForAll(std::span<const Demand> demands,
                       std::string_view purpose);

/// What this rank can take without swapping, once the earlier ones are served.
int64_t roomAfterEarlierRanks(std::span<const Demand> demands);

} // namespace dagplan::runtime
