// Converts a `dag.map` to linalg.

#pragma once

#include "ScalarExporter.h"

#include "mlir/IR/IRMapping.h"

namespace dagplan::upstream {

mlir::RankedTensorType tensorTypeOf(mlir::Value array);

/// Makes a map one `linalg.generic`. The reductions at its root become loops of
/// that op, so that a product looks like one; any others become `scf.for`.
mlir::Value exportMap(mlir::ImplicitLocOpBuilder &builder, dag::MapOp map,
                      const mlir::IRMapping &tensors);

} // namespace dagplan::upstream
