// Declares the passes that enforce the limits that a user sets on a plan.

#ifndef DAGPLAN_PIPELINE_PASSES_TD
#define DAGPLAN_PIPELINE_PASSES_TD

include "mlir/Pass/PassBase.td"

def RefuseExtern : Pass<"dagplan-refuse-extern", "::mlir::ModuleOp"> {
  let summary = "Fails if the module carries an external kernel";
  let description = [{
    This is the check of `--no-extern`. It accepts both a graph and a plan.
  }];
}

def LimitKernels : Pass<"dagplan-limit-kernels", "::mlir::ModuleOp"> {
  let summary = "Fails if a rank's step has too many launches";
  let description = [{
    This is the check of `--max-kernels`. It runs on the plan dialect.
  }];
  let options = [Option<"maxLaunches", "max", "int64_t", "0",
                        "The most launches that one rank may have">];
}

#endif
