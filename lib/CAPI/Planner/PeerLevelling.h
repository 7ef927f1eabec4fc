// Gives batches to the messages of ranks that are planned apart at the same
// time, by communicating instead of reading each other's plans.

#pragma once

#include "dagplan/Format/MessageSummary.h"
#include "dagplan/Runtime/Transport/Communicator.h"

namespace dagplan::capi {

/// All ranks must call this together. Messages that do not match, or that wait
/// for each other, throw the same Error on all ranks.
MessageBatches levelWithPeers(runtime::Communicator &peers,
                              const MessageSummary &own);

} // namespace dagplan::capi
