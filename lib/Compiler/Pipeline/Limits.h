#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <optional>

/// What a user's options allow a plan.
namespace dagplan {

struct Excess {
  /// What the rank needs.
  int64_t bytes;
  /// Says so, and names its largest buffers.
  std::string message;
};

/// For the first rank of an allocated module whose scratch exceeds `budget`.
std::optional<Excess> findExcess(mlir::ModuleOp module, int64_t budget);

/// Each gives a diagnostic if it fails.
mlir::LogicalResult checkKernelCount(mlir::ModuleOp module, int64_t most);
mlir::LogicalResult refuseKernels(mlir::ModuleOp module);

} // namespace dagplan
