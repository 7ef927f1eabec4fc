// Stores a graph as it was imported in the folder of its plan.

#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <filesystem>

namespace dagplan {

/// Writes a file for each rank, so that a process need read only its own.
mlir::LogicalResult keepGraph(mlir::ModuleOp module,
                              const std::filesystem::path &folder);

} // namespace dagplan
