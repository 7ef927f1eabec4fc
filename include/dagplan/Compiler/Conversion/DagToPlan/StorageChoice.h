// Tells reports where the lowering will keep a value, and why.

#pragma once

#include "mlir/IR/Operation.h"

namespace dagplan {

/// The places where planning can put a node's value, from the cheapest up.
enum class StorageLevel : uint8_t { Removed, Inlined, Tile, Global };

struct StorageChoice {
  StorageLevel level;
  std::string reason;
};

/// Returns the name that reports use, such as "tile".
llvm::StringRef levelName(StorageLevel level);

/// Returns the choice for an op with one result. The groups must have been
/// formed.
StorageChoice storageChoiceFor(mlir::Operation &op);

} // namespace dagplan
