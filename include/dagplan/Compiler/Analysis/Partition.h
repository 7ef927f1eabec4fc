// Cuts a rank's step into parts, which run in order. A part waits for its
// receives, runs its other ops, and then starts its sends.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

namespace dagplan {

enum class PartitionMode : uint8_t {
  Overlap, ///< Waits as late as it can, and computes while messages travel.
  Pytato,  ///< Part k has the receives of batch k - 1 and the sends of batch k.
};

/// Returns the part of each op of `rank`, in the rank's order. Parts are
/// numbered from 0 without gaps. Every send and receive must have its
/// `dag.batch`, and no send may have a result.
std::vector<int64_t> partition(dag::RankOp rank, PartitionMode mode);

/// Emits an error unless the ops are sorted by `dag.part`, and the parts can
/// run in that order, cannot deadlock and have the mode's form. It shares no
/// logic with `partition`.
mlir::LogicalResult checkPartition(dag::RankOp rank, PartitionMode mode);

} // namespace dagplan
