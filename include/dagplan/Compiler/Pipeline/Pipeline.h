// Declares the pipeline of passes that turns an imported graph into a plan.

#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace dagplan {

/// A stretch of the pipeline that can run alone, and whose time is reported.
/// The phases run in this order.
enum class Phase : uint8_t {
  Analyze,
  Simplify,
  Gathers,
  Inline,
  Partition,
  Lower,
  Place,
  Allocate,
};

/// Returns the phases from the first up to and including `last`.
inline auto phasesUpTo(Phase last = Phase::Allocate) {
  return llvm::enum_seq_inclusive(Phase::Analyze, last,
                                  llvm::force_iteration_on_noniterable_enum);
}

/// Returns the name that reports and registered pipelines give `phase`.
const char *phaseName(Phase phase);

/// `storeCost` scales what the cost model charges for memory.
void addPhase(mlir::OpPassManager &passes, Phase phase,
              const PlanOptions &options, const codegen::Machine &machine,
              double storeCost = 1);

/// Adds passes of the caller's own after a phase.
using PhaseHook = std::function<void(mlir::OpPassManager &, Phase)>;

/// Adds all phases, and the passes that enforce the limits of `options`. Under
/// a memory budget the phases and the hook's passes can run several times.
void addPipeline(mlir::OpPassManager &passes, const PlanOptions &options,
                 const codegen::Machine &machine, const PhaseHook &afterPhase);

/// Reads the module as a phase has left it. It must neither change the module
/// nor throw.
using PhaseObserver = std::function<void(mlir::ModuleOp, Phase)>;

/// Returns a hook whose pass calls `observer`.
PhaseHook observePhases(const PhaseObserver &observer);

/// Runs the passes that `addPasses` adds. Only a build with assertions verifies
/// the IR after each pass, because that would slow down planning.
mlir::LogicalResult
runPasses(mlir::ModuleOp module,
          llvm::function_ref<void(mlir::OpPassManager &)> addPasses);

/// Registers every pass, each phase as `dagplan-<name>-phase`, and the whole
/// pipeline as `dagplan-pipeline`.
void registerPasses();

} // namespace dagplan
