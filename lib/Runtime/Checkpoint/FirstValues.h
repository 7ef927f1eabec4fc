// The values that a run's states began with. A resumed run that is given others
// would ignore them, and return the results of the earlier ones.

#pragma once

#include "Participants.h"
#include "dagplan/Runtime/Checkpoint/Stored.h"

namespace dagplan::checkpoint {

/// Of the states as they are now, after `step` steps.
FirstValues hashFirstValues(const LocalRank &local, int64_t step);

/// Throws an `input_mismatch` Error if a state has been given a value other
/// than its `saved` first one.
void compareFirstValues(const LocalRank &local, const FirstValues &saved);

} // namespace dagplan::checkpoint
