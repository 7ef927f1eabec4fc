#pragma once

#include "dagplan/Format/MessageSummary.h"
#include "dagplan/Runtime/Transport/Communicator.h"

namespace dagplan::capi {

/// Collective: rank 0 collects the summaries and levels them. Messages that do
/// not match, or that wait for each other, throw the same Error on all ranks.
MessageBatches levelWithPeers(runtime::Communicator &peers,
                              const MessageSummary &own);

} // namespace dagplan::capi
