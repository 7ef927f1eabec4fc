#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <optional>

namespace dagplan {

/// If a rank of an allocated module needs more scratch memory than `budget`, a
/// message that says so and names its largest buffers.
std::optional<std::string> findExcess(mlir::ModuleOp module, int64_t budget);

} // namespace dagplan
