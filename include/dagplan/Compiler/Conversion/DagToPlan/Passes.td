// Defines the lowering to the plan dialect, and the pass that prepares it.

#ifndef DAGPLAN_CONVERSION_PASSES_TD
#define DAGPLAN_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def FormWavefronts : Pass<"dagplan-form-wavefronts", "::dagplan::dag::RankOp"> {
  let summary = "Run the groups of a grid together, a few planes at a time";
  let description = [{
    Runs after `dagplan-form-groups`, for a CPU. Dense groups that read each other
    only at nearby planes are made adjacent and get the same `dag.wavefront`, if
    the memory traffic that this saves is worth more than the work that it repeats.
    A single group gets one if the planes that it reads would not stay in the cache.
  }];
}

def LowerToPlan : Pass<"dagplan-lower-to-plan", "::mlir::ModuleOp"> {
  let summary = "Turn groups of maps into buffers, kernels and launches";
  let description = [{
    Runs after `dagplan-form-groups`, and refuses a group whose tiles are not
    independent. The maps of a group are cut into stages, each of which is one
    kernel. A value that only its stage reads stays in registers, one that only
    its group reads goes to the tile scratch, and any other goes to the arena or
    an output.
  }];
  let dependentDialects = ["::dagplan::plan::PlanDialect"];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32",
           "The width of the target's vectors: 16, 32 or 64">,
    Option<"gpuGeneration", "compute-capability", "int64_t", "0",
           "Lower for a GPU of this generation, such as 80; 0 means a CPU">,
    Option<"fastMath", "fast-math", "bool", "false",
           "On a GPU, let products that are only added share their sums">,
    Option<"earlyTiles", "early-tiles", "bool", "false",
           "On a CPU, let tiles that need no message run during its wait">
  ];
}

#endif
