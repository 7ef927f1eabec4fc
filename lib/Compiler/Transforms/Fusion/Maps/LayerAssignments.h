// Turns a loop that assigns to an array layer by layer into a stack.

#pragma once

#include "mlir/IR/Block.h"

namespace dagplan::fusion {

/// As maps, n such assignments would make n tests for each element of the
/// array. This rewrites each long chain that covers most of an axis. The
/// assignments and the reads between them then concern single layers.
void stackAssignedLayers(mlir::Block &block);

} // namespace dagplan::fusion
