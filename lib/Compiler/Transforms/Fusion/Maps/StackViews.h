// Takes layers, slices and transposes of a stack straight from its parts.

#pragma once

#include "mlir/IR/Block.h"

namespace dagplan::fusion {

/// A stack of many parts is stored by updates, which no later pass can see
/// through. An unrolled loop often builds one only to take it apart, reverse it
/// or move its axis. This rewrites such views, and erases the stacks that are
/// then unused.
void foldViewsOfStacks(mlir::Block &block);

} // namespace dagplan::fusion
