// Follows the nodes of a graph through the phases, to tell where each one's
// value ends up and why.

#pragma once

#include "dagplan/Compiler/Conversion/DagToPlan/StorageChoice.h"
#include "dagplan/Compiler/Pipeline/Pipeline.h"

#include <map>

namespace dagplan {

/// Maps each rank and node id to the node's storage. A node that became several
/// ops, as an einsum does, gets the most expensive of their levels.
using StorageReport = std::map<uint64_t, std::map<std::string, StorageChoice>>;

/// Starts a report on an imported graph. Ops that have no id, as in handwritten
/// IR, first get the ids `_0`, `_1` and so on.
StorageReport startStorageTrace(mlir::ModuleOp module);

/// Updates `report` after a phase. The report is complete after Phase::Lower.
void traceStorage(mlir::ModuleOp module, Phase finished, StorageReport &report);

/// Plans `module` only as far as a complete report needs.
mlir::FailureOr<StorageReport> explainStorage(mlir::ModuleOp module,
                                              const PlanOptions &options);

} // namespace dagplan
