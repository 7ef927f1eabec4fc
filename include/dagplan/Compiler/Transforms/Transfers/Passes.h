// Declares the passes that plan transfers. Passes.td describes them.

#pragma once

#include "dagplan/Dialect/Dag/GraphPass.h"
#include "dagplan/Dialect/Plan/PlanOps.h"
#include "dagplan/Format/MessageSummary.h"

#include "mlir/Pass/Pass.h"

namespace dagplan::transfers {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Transforms/Transfers/Passes.h.inc"

/// Creates a `dagplan-level-apart` that gets its batches from `level`, which
/// may throw an Error.
std::unique_ptr<mlir::Pass> createLevelWithPeers(
    std::function<MessageBatches(const MessageSummary &)> level);

} // namespace dagplan::transfers
