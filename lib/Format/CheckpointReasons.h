// Finds the reasons for which a job cannot be checkpointed.

#pragma once

#include "dagplan/Format/CheckpointLayout.h"

#include <functional>

namespace dagplan::format {

/// Takes the position of a rank among those given, a cause and a message.
using AddReason = std::function<void(size_t, std::string_view, std::string)>;

/// Finds the reasons that one rank shows by itself.
void findLocalReasons(
    const RankCheckpoint &rank,
    const std::function<void(std::string_view, std::string)> &add);

/// Sets each input's role. Unless `peersKnown`, a send may reach a state.
void traceRoles(std::span<RankCheckpoint> ranks, bool peersKnown,
                const AddReason &add);

} // namespace dagplan::format
