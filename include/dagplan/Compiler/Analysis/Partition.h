#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

/// A rank's step runs as parts, in order. A part waits for its receives, runs
/// its other ops, and then starts its sends.
namespace dagplan {

enum class PartitionMode : uint8_t {
  Overlap, ///< Waits as late as it can, and computes while messages travel.
  Pytato,  ///< Part k has the receives of batch k - 1 and the sends of batch k.
};

/// The part of each op of `rank`, in the rank's order, numbered from 0 without
/// gaps. Every send and receive has its `dag.batch`, and no send has a result.
std::vector<int64_t> partition(dag::RankOp rank, PartitionMode mode);

/// Emits an error unless the ops are sorted by a `dag.part` that can run,
/// cannot deadlock and has the mode's form. Shares no logic with `partition`.
mlir::LogicalResult checkPartition(dag::RankOp rank, PartitionMode mode);

} // namespace dagplan
