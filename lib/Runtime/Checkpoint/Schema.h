// Declares the check that a checkpoint has the states and inputs that a rank
// needs.

#pragma once

#include "dagplan/Runtime/Checkpoint/StoredCheckpoint.h"

namespace dagplan::checkpoint {

/// Throws a `schema_mismatch` Error that names the first field that differs, or
/// an `input_mismatch` one for a guarded input that only one side has. `owner`
/// is that of `JobArrays`.
void compareSchema(const Index &saved, const format::RankCheckpoint &layout,
                   std::string_view owner);

} // namespace dagplan::checkpoint
