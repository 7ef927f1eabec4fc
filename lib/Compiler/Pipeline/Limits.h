// Declares the passes behind --no-extern, --max-kernels and --memory-budget.
// Passes.td describes the first two.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace dagplan {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dagplan/Compiler/Pipeline/Passes.h.inc"

/// Adds the passes from a graph to an allocated plan. `storeCost` scales what
/// the cost model charges for memory.
using PlanningPasses =
    std::function<void(mlir::OpPassManager &, double storeCost)>;

/// Makes a pass that runs `addPasses` as a nested pipeline. While a rank needs
/// more scratch memory than `budget`, the pass starts again from the original
/// graph with a higher price of memory, and in the end it fails.
std::unique_ptr<mlir::Pass> createMeetMemoryBudget(int64_t budget,
                                                   PlanningPasses addPasses);

} // namespace dagplan
