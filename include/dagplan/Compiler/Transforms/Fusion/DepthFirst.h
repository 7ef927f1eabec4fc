// Orders the items of a graph so that values are used soon after they are
// computed.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace dagplan::fusion {

/// Returns an order in which each item comes right after its producers, and
/// those come in the order of its list.
std::vector<size_t>
depthFirstOrder(llvm::ArrayRef<llvm::SmallVector<size_t>> producers);

} // namespace dagplan::fusion
