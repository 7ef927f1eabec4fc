// Declares the reuse of a dead temporary's buffer for a result of the same
// group.

#pragma once

#include "Buffers.h"
#include "Stages.h"

#include <map>

namespace dagplan::conversion {

/// Tracks the temporaries that a row group is the last to read. If each tile
/// reads only its own rows of one, the tile may then write a result over them.
class BufferReuse {
public:
  BufferReuse(Buffers &buffers, dag::GroupOp group)
      : buffers(buffers), group(group) {}

  /// Records the reads of the next stage, whose merged expression is `body`.
  void beginStage(const Stage &stage, const fusion::MapBody &body,
                  const fusion::Reads &reads);
  /// Gives the stage's result at `position` the buffer of a dead temporary, if
  /// one fits. Call it in the order of the results, and for a dense result only
  /// after `endStage`.
  void reuseFor(const Stage &stage, size_t position, bool isTiled);
  void endStage() { releaseUpTo(SIZE_MAX); }

private:
  int64_t countLastReads(mlir::Value input, int64_t axis) const;
  void releaseUpTo(size_t position);

  Buffers &buffers;
  dag::GroupOp group;
  /// How many of the group's reads of each temporary are still to come.
  llvm::DenseMap<mlir::Value, int64_t> readsLeft;
  /// The temporaries that die in this stage, by the position of the first
  /// result that may overwrite each.
  std::multimap<size_t, mlir::Value> pending;
  /// The free buffers, by the type and axis of rows of the array that they
  /// held, and by whether it was tiled.
  llvm::DenseMap<std::tuple<mlir::Type, int64_t, int>,
                 llvm::SmallVector<mlir::Value>>
      available;
};

} // namespace dagplan::conversion
