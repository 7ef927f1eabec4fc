// Hashes the values that a run's states began with. A resumed run ignores first
// values, so it must refuse ones that differ from the saved run's.

#pragma once

#include "Participants.h"
#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"

namespace dagplan::checkpoint {

/// Hashes the states as they are, for a run that begins after `step` steps.
FirstValues hashFirstValues(const LocalRank &local, int64_t step);

/// Throws an `input_mismatch` Error if a state has been given a value other
/// than its `saved` first one.
void compareFirstValues(const LocalRank &local, const FirstValues &saved);

} // namespace dagplan::checkpoint
