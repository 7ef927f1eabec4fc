#pragma once

#include "dagplan/Dialect/Plan/PlanOps.h"

#include "mlir/Pass/Pass.h"

/// The passes that plan transfers. Passes.td describes them and these names.
namespace dagplan::transfers {

constexpr llvm::StringLiteral endTileAttrName = "dag.end_tile";
constexpr llvm::StringLiteral stagingTileAttrName = "dag.staging_tile";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Transforms/Transfers/Passes.h.inc"

} // namespace dagplan::transfers
