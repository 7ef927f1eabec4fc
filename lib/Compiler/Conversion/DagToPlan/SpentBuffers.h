#pragma once

#include "Buffers.h"
#include "Stages.h"

#include <map>

namespace dagplan::conversion {

/// The buffers of temporaries that a row group is the last to read. If each
/// tile reads only its own rows of one, it may then write a result over them.
class SpentBuffers {
public:
  SpentBuffers(Buffers &buffers, dag::GroupOp group)
      : buffers(buffers), group(group) {}

  /// Notes the reads of the next stage, whose merged form is `body`.
  void beginStage(const Stage &stage, const fusion::MapBody &body,
                  const fusion::Reads &reads);
  /// Gives the stage's result at `position` a spent buffer, if one suits. Call
  /// it in the order of the results, and for a dense one after `endStage`.
  void reuseFor(const Stage &stage, size_t position, bool isTiled);
  void endStage() { releaseUpTo(SIZE_MAX); }

private:
  int64_t countLastReads(mlir::Value input, int64_t axis) const;
  void releaseUpTo(size_t position);

  Buffers &buffers;
  dag::GroupOp group;
  llvm::DenseMap<mlir::Value, int64_t> readsLeft;
  /// What the stage reads last, by the first result that may be stored over it.
  std::multimap<size_t, mlir::Value> pending;
  /// By the type and row axis of what they held, and whether that was tiled.
  llvm::DenseMap<std::tuple<mlir::Type, int64_t, int>,
                 llvm::SmallVector<mlir::Value>>
      spent;
};

} // namespace dagplan::conversion
