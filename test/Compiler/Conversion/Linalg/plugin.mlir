// RUN: %stock-opt %s --pass-pipeline='builtin.module(dagplan-pipeline{strategy=mpms statistics})' \
// RUN:   2> %t.statistics | FileCheck %s --check-prefix=PLAN
// RUN: FileCheck %s --check-prefix=COUNTS < %t.statistics
// RUN: %stock-opt %s --pass-pipeline='builtin.module(dagplan-analyze-phase,dagplan-simplify-phase)' \
// RUN:   | FileCheck %s --check-prefix=MAPS
// RUN: %stock-opt %s --pass-pipeline='builtin.module(dagplan-to-linalg)' \
// RUN:   | FileCheck %s --check-prefix=LINALG
// RUN: not %stock-opt %s --pass-pipeline='builtin.module(dagplan-pipeline{strategy=fast})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// RUN: %stock-opt %s > %t.direct
// RUN: %stock-opt %s --emit-bytecode | %stock-opt | diff - %t.direct
// RUN: %stock-opt %S/Inputs/version-1.mlirbc | diff - %t.direct
// RUN: not %stock-opt %S/Inputs/version-99.mlirbc 2>&1 | FileCheck %s --check-prefix=VERSION

// PLAN: plan.rank 0
// PLAN: plan.launch

// COUNTS: statistics after analyze:
// COUNTS: 1 dag.einsum
// COUNTS: statistics after allocate:
// COUNTS: {{[1-9]}} distinct kernels

// MAPS-NOT: dag.einsum
// MAPS: dag.map{{.*}} reduce.f64[add]

// LINALG: func.func @rank0(%{{.*}}: tensor<100x8xf64> {dag.name = "x"}) -> (tensor<100x1xf64> {dag.name = "y"})
// LINALG: linalg.generic {{.*}} iterator_types = ["parallel", "parallel", "reduction"]
// LINALG: arith.mulf
// LINALG-NEXT: arith.addf

// OPTION: strategy: expected one of auto, mpms, none, not 'fast'
// VERSION: the bytecode has version 99 of the dag dialect, and this dagplan reads versions 1 to 2
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<100x8xf64>
  %m = dag.constant <f64 [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]> : tensor<1x8xf64>
  %y = dag.einsum "ij,ej->ei" %m, %x : (tensor<1x8xf64>, tensor<100x8xf64>) -> tensor<100x1xf64>
  dag.outputs ["y"] %y : tensor<100x1xf64>
}
