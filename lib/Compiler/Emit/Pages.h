#pragma once

#include "dagplan/Compiler/Emit/Emit.h"

namespace dagplan::emit {

/// Adds the placements and shares of a placed rank to its translation, and lays
/// its `constants` out anew, by their owners. `ids` has each buffer's position.
void addPlacement(plan::RankOp op, plan::DevicesAttr devices,
                  const llvm::DenseMap<mlir::Value, format::BufferId> &ids,
                  format::RankPlan &rank,
                  std::vector<std::pair<int64_t, llvm::StringRef>> &constants);

} // namespace dagplan::emit
