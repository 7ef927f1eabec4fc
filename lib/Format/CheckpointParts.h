#pragma once

#include "dagplan/Format/CheckpointLayout.h"

#include <functional>

/// The parts of `deriveCheckpoint`, and the checks that run it again.
namespace dagplan::format {

/// Takes the position of a rank among those given, a cause and a message.
using AddReason = std::function<void(size_t, std::string_view, std::string)>;

/// The reasons that one rank shows by itself.
void findLocalReasons(
    const RankCheckpoint &rank,
    const std::function<void(std::string_view, std::string)> &add);

/// Sets each input's role. Unless `peersKnown`, a send may reach a state.
void traceRoles(std::span<RankCheckpoint> ranks, bool peersKnown,
                const AddReason &add);

std::string fingerprintOf(RankCheckpoint rank);
std::string fingerprintOf(JobLayout layout);

/// Each throws a `layout_mismatch` Error unless what is stored is what can be
/// derived from the header, from one rank, and from all that `plan` has.
void verifyCheckpointHeader(const Plan &plan);
void verifyRankCheckpoint(const Plan &plan, const RankPlan &rank);
void verifyJobCheckpoint(const Plan &plan, std::span<const RankPlan> ranks);

} // namespace dagplan::format
