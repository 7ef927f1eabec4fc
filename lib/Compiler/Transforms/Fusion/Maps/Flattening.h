// Recognizes grids that are flattened, as they are for an ODE or linear solver.

#pragma once

#include "dagplan/Compiler/Transforms/Fusion/MapBuilder.h"

namespace dagplan::fusion {

/// Whether `read` finds a line and a place in it by dividing the index along
/// which the reader's vectors run.
bool readsFlattened(const MapBuilder &scalars, const Instr &read);

/// Whether `map`, with the operands that `mayInline` allows, reads arrays
/// out of their order in memory. Flattened, each such read would be a gather.
bool readsOutOfOrder(dag::MapOp map,
                     llvm::function_ref<bool(mlir::Value)> mayInline);

} // namespace dagplan::fusion
