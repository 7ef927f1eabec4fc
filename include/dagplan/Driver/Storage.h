#pragma once

#include "dagplan/Driver/Options.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace dagplan {

/// Where planning puts the value of a node, from the cheapest place up.
enum class StorageLevel : uint8_t { Removed, Inlined, Tile, Global };

struct StorageChoice {
  StorageLevel level;
  std::string reason;
};

/// As reports spell it, such as "tile".
llvm::StringRef levelName(StorageLevel level);

/// For each rank, by node id. A node that became several ops, as an einsum
/// does, has the dearest of their levels.
using StorageReport = std::map<uint64_t, std::map<std::string, StorageChoice>>;

/// Plans `module` as far as its buffers, and says what became of each node.
mlir::FailureOr<StorageReport> explainStorage(mlir::ModuleOp module,
                                              const PlanOptions &options);

} // namespace dagplan
