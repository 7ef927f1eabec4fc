// Declares the arrays of a loaded plan, as checkpoints see them.

#pragma once

#include "dagplan/Runtime/Checkpoint/JobArrays.h"
#include "dagplan/Runtime/Core/Job.h"

namespace dagplan::checkpoint {

/// The job must outlive the result.
std::unique_ptr<JobArrays> arraysOf(runtime::Job &job);

} // namespace dagplan::checkpoint
