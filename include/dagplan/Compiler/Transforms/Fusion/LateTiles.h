// Finds the tiles of a row group that need data which arrives late, such as a
// halo.

#pragma once

#include "dagplan/Dialect/Dag/DagOps.h"

#include "llvm/ADT/BitVector.h"

namespace dagplan::fusion {

/// A map, and the axis of its rows.
using RowMap = std::pair<dag::MapOp, int64_t>;

/// Returns which tiles of `tileRows` rows may depend on an array for which
/// `isLate` holds. In the other tiles, an `if` with a constant condition
/// discards all that comes from such arrays. The maps are in topological order,
/// and read each other only row by row. Returns nothing if so few tiles are
/// left that running them early is not worthwhile.
std::optional<llvm::BitVector>
findLateTiles(llvm::ArrayRef<RowMap> maps, int64_t tileRows,
              llvm::function_ref<bool(mlir::Value)> isLate);

} // namespace dagplan::fusion
