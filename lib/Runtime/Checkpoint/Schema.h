// Declares the check that a checkpoint has the states and inputs that a plan
// needs.

#pragma once

#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"

namespace dagplan::checkpoint {

/// Throws a `schema_mismatch` Error that names the first field that differs, or
/// an `input_mismatch` one for a guarded input that only one side has.
void compareSchema(const Index &saved, const format::RankCheckpoint &layout);

} // namespace dagplan::checkpoint
