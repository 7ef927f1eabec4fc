#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace dagplan::dag {

/// One letter for each axis. The strings point into the spec.
struct EinsumLabels {
  llvm::SmallVector<llvm::StringRef> operands;
  llvm::StringRef result;
};

/// Splits the spec of a `dag.einsum`.
EinsumLabels parseEinsumSpec(llvm::StringRef spec);

} // namespace dagplan::dag
