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

/// Sums `value` over the ranks on this host that come before this one.
int64_t sumOfEarlierOnHost(Communicator &communicator, int64_t value);

} // namespace dagplan::runtime
