// RUN: rm -rf %t.plan && dagplan-opt %s -o %t.mlir \
// RUN:   --dagplan-pipeline='target=cuda devices=2,2 page-bytes=1024'
// RUN: not dagplan emit %t.mlir -o %t.plan --target cuda --devices 4 2>&1 | FileCheck %s
// RUN: dagplan emit %t.mlir -o %t.plan --target cuda --devices 2,2 --page-bytes 1024 --no-cache
// RUN: dagplan verify %t.plan

// CHECK: error: the IR is placed for --devices 2,2 --page-bytes 1024
!v = tensor<1024xf64>
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], n = neg.f64(x) -> n> : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}
