#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"
#include "dagplan/Format/MessageSummary.h"

namespace dagplan {

/// Of the `tag` of a verified send or receive.
Tag toTag(mlir::Attribute tag);

/// Lists the receives and the sends in the rank's order. A send waits for every
/// receive from which operands lead to its data; they do not lead through the
/// data of another send. Takes near-linear time.
MessageSummary summarizeMessages(dag::RankOp rank);

/// Sets `dag.batch` on the receives and sends of that summary.
void setBatches(dag::RankOp rank, const MessageBatches &batches);

} // namespace dagplan
