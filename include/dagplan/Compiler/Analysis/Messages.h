// Summarizes a rank's sends and receives, so that they can be matched with
// those of its peers.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/MessageSummary.h"

namespace dagplan {

/// Converts the tag of a verified send or receive.
Tag toTag(mlir::Attribute tag);

/// Lists the receives and the sends in the rank's order, in near-linear time. A
/// send waits for every receive that its data is computed from. A value that
/// passes through another send does not depend on that send's data.
MessageSummary summarizeMessages(dag::RankOp rank);

/// Sets `dag.batch` on the receives and sends, in the order of the rank's
/// summary.
void setBatches(dag::RankOp rank, const MessageBatches &batches);

} // namespace dagplan
