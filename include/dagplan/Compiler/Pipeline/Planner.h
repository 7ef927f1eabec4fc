// Makes a plan's folder: runs the pipeline, compiles the kernels, and verifies
// and writes the result.

#pragma once

#include "dagplan/Compiler/Pipeline/Pipeline.h"
#include "dagplan/Compiler/Pipeline/PlanReport.h"

#include <filesystem>

namespace dagplan {

/// Turns an imported graph into a plan in the empty `folder`. A pass that fails
/// gives a diagnostic and failure; any other fault throws an Error.
mlir::FailureOr<PlanReport> planGraph(mlir::ModuleOp module,
                                      const PlanOptions &options,
                                      const std::filesystem::path &folder,
                                      PhaseClock &clock,
                                      const PhaseObserver &observer = nullptr);

/// Does the same for IR on which the pipeline has run elsewhere.
mlir::LogicalResult emitPlan(mlir::ModuleOp module, const PlanOptions &options,
                             const std::filesystem::path &folder);

} // namespace dagplan
