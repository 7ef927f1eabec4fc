// Declares the collective calls that the processes of a job make while it
// loads.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Runtime/Transport/Communicator.h"

namespace dagplan::runtime {

/// Throws the same Error on every rank unless the two ends of each transfer
/// agree and the ranks cannot deadlock.
void checkWithPeers(Communicator &communicator, const format::RankPlan &plan,
                    bool apart);

/// Returns how many of its host's cores this process should use. A core that
/// several ranks may use is divided among them.
int shareOfCores(Communicator &communicator);

/// Returns how many GPUs the processes before this one on its host take. The
/// first call with any `devices` decides that for all later ones, so that all
/// plans of a process share their GPUs. `communicator` may be null.
int64_t dealGpus(Communicator *communicator, int64_t devices);

} // namespace dagplan::runtime
