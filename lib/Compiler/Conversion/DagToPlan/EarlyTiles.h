// Declares the planning of the tiles that may run while a rank waits for its
// messages.

#pragma once

#include "Buffers.h"

namespace dagplan::conversion {

/// Follows the lowering of one rank for a CPU, and puts a `plan.early_tiles`
/// before a run of receives for each later group that has some.
class EarlyTilePlanner {
public:
  explicit EarlyTilePlanner(Buffers &buffers) : buffers(buffers) {}

  void addReceive(dag::RecvOp source, plan::RecvOp lowered);
  /// Call it when `maps` have just been lowered to `group`, a row group.
  void addGroup(llvm::ArrayRef<dag::MapOp> maps, plan::GroupOp group);

private:
  Buffers &buffers;
  /// The first receive of the latest part that has any, in both dialects.
  dag::RecvOp firstSource;
  plan::RecvOp firstLowered;
  /// The number of groups that have been examined since then.
  int64_t attempts = 0;
};

} // namespace dagplan::conversion
