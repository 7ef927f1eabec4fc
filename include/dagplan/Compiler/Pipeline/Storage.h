#pragma once

#include "dagplan/Compiler/Conversion/DagToPlan/StorageChoice.h"
#include "dagplan/Compiler/Pipeline/Options.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace dagplan {

/// For each rank, by node id. A node that became several ops, as an einsum
/// does, has the dearest of their levels.
using StorageReport = std::map<uint64_t, std::map<std::string, StorageChoice>>;

/// Gives the ops that have no id, as in hand-written IR, the ids `_0`, `_1` and
/// so on.
void nameOps(mlir::ModuleOp module);

/// Call it before each phase of the pipeline.
void traceStorage(llvm::StringRef phase, mlir::ModuleOp module,
                  StorageReport &report);

/// Plans `module` as far as its buffers, and says what became of each node.
mlir::FailureOr<StorageReport> explainStorage(mlir::ModuleOp module,
                                              const PlanOptions &options);

} // namespace dagplan
