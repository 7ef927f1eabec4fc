// Translates the plan dialect into the structs of the plan format.

#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

namespace dagplan::plan {

struct Translation {
  mlir::ModuleOp module;
  /// The plan has no target yet, and its kernels have no library or symbol.
  format::Plan plan;
  /// The code of each of the plan's kernels.
  std::vector<mlir::Attribute> kernels;
};

/// Copies what a verified module says, and decides nothing. Buffers, messages
/// and kernels are numbered in the order of their first appearance.
Translation translate(mlir::ModuleOp module);

} // namespace dagplan::plan
