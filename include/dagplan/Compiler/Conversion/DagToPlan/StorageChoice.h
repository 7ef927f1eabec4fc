#pragma once

#include "mlir/IR/Operation.h"

namespace dagplan {

/// Where planning puts the value of a node, from the cheapest place up.
enum class StorageLevel : uint8_t { Removed, Inlined, Tile, Global };

struct StorageChoice {
  StorageLevel level;
  std::string reason;
};

/// As reports spell it, such as "tile".
llvm::StringRef levelName(StorageLevel level);

/// Of an op with one result, once the groups are formed.
StorageChoice storageChoiceFor(mlir::Operation &op);

} // namespace dagplan
