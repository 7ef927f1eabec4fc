// Declares the check, at the start of a run, of what its ranks declare about
// global rows and about arrays that are the same on all ranks.

#pragma once

#include "Catalog.h"
#include "GuardedInputs.h"

namespace dagplan::checkpoint {

/// Throws if the ranks contradict each other or repeat a row, so that a run
/// does not save checkpoints that no other partition could restore. The root
/// gets the run's catalog. The call is collective.
Catalog checkDistributions(const ObservedProcesses &processes,
                           std::span<const LocalRank> ranks,
                           std::span<const GuardedInputs> inputs);

} // namespace dagplan::checkpoint
