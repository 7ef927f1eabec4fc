// The registered pipeline enforces the same limits as `dagplan plan`.

// RUN: dagplan-opt %s --dagplan-pipeline="strategy=mpms memory-budget=16384 max-kernels=9 no-extern" \
// RUN:   | FileCheck %s --check-prefix=FITS
// FITS: arena_bytes = 8192

// RUN: not dagplan-opt %s --dagplan-pipeline="strategy=mpms memory-budget=100" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET
// BUDGET: error: the step needs {{[0-9]+}} bytes of scratch memory, and --memory-budget allows 100.
// BUDGET-NEXT: 8192 bytes

// RUN: not dagplan-opt %s --dagplan-pipeline=max-kernels=0 2>&1 | FileCheck %s --check-prefix=KERNELS
// RUN: not dagplan-opt %s --dagplan-pipeline --dagplan-limit-kernels=max=0 2>&1 \
// RUN:   | FileCheck %s --check-prefix=KERNELS
// KERNELS: error: the step launches {{[1-9]}} kernels, and --max-kernels allows 0

// A single phase cannot enforce a limit, so it refuses to be given one.
// RUN: not dagplan-opt %s --dagplan-analyze-phase=no-extern 2>&1 | FileCheck %s --check-prefix=PHASE
// PHASE: memory-budget, max-kernels and no-extern need dagplan-pipeline

!v = tensor<1024xf64>

dag.rank 0 of 1 {
  %a = dag.input "a" : !v
  %b = dag.input "b" : !v
  %sum = dag.map(%a, %b) <a = operand.f64[0], b = operand.f64[1], s = add.f64(a, b) -> s> : (!v, !v) -> !v
  %left = dag.roll %sum by 1 axis 0 : (!v) -> !v
  %y = dag.map(%sum, %left) <a = operand.f64[0], b = operand.f64[1], d = sub.f64(a, b) -> d> : (!v, !v) -> !v
  dag.outputs ["y"] %y : !v
}
