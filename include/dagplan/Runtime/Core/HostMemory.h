// Checks that the ranks on one host fit in its memory together, before any of
// them allocates.

#pragma once

#include "dagplan/Runtime/Transport/Communicator.h"
#include "dagplan/Support/ResourceLimits.h"

namespace dagplan::runtime {

/// The memory that is wanted by the ranks that share one limit.
struct Demand {
  MemoryLimit limit;
  /// `earlierBytes` counts only the ranks whose number is lower than this
  /// one's.
  int64_t earlierBytes = 0, allBytes = 0, ranks = 0;
};

/// Returns the demand on each of `limits`. Each rank passes the `bytes` that it
/// wants, and its limits as they were before any rank allocated. The call is
/// collective unless `communicator` is null.
std::vector<Demand> sumDemands(Communicator *communicator, int64_t bytes,
                               const std::vector<MemoryLimit> &limits);

/// Throws an Error that starts with `purpose` if the ranks under one of the
/// limits cannot all have what they want.
void requireRoomForAll(std::span<const Demand> demands,
                       std::string_view purpose);

/// Returns the bytes that this rank can take without swapping, once the ranks
/// with lower numbers have taken theirs.
int64_t roomAfterEarlierRanks(std::span<const Demand> demands);

} // namespace dagplan::runtime
