#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace dagplan::fusion {

/// Each item comes right after those that it reads, in the order of their list.
std::vector<size_t>
depthFirstOrder(llvm::ArrayRef<llvm::SmallVector<size_t>> producers);

} // namespace dagplan::fusion
