#pragma once

#include "dagplan/Compiler/Pipeline/Options.h"
#include "dagplan/Compiler/Target/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace dagplan {

/// A stretch of the pipeline whose time is reported under one name.
struct Phase {
  std::string name;
  std::function<void(mlir::OpPassManager &)> addPasses;

  mlir::LogicalResult run(mlir::ModuleOp module) const;
};

/// From an imported graph to an allocated plan. `storeCost` scales what the
/// cost model charges for memory.
std::vector<Phase> planningPhases(const PlanOptions &options,
                                  const codegen::Machine &machine,
                                  double storeCost = 1);

/// Registers every pass, each phase as `dagplan-<name>-phase`, and all of them
/// as `dagplan-pipeline`.
void registerPasses();

} // namespace dagplan
