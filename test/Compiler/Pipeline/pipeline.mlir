// RUN: dagplan-opt %s --dagplan-pipeline | dagplan-opt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AUTO --implicit-check-not=dag.
// RUN: dagplan-opt %s --dagplan-pipeline="strategy=mpms vector-bytes=64" | dagplan-opt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,MPMS --implicit-check-not=dag.

// AUTO: lanes = 8
// MPMS: lanes = 16

// MPMS stores the sum, which has two sources and two readers.
// CHECK: plan.rank 0
// AUTO-SAME: arena_bytes = 0
// MPMS-SAME: arena_bytes = 8192
// CHECK: plan.launch
// CHECK: plan.outputs ["y"]
!v = tensor<1024xf64>

dag.rank 0 of 1 {
  %a = dag.input "a" : !v
  %b = dag.input "b" : !v
  %sum = dag.map(%a, %b) <a = operand.f64[0], b = operand.f64[1], s = add.f64(a, b) -> s> : (!v, !v) -> !v
  %left = dag.roll %sum by 1 axis 0 : (!v) -> !v
  %y = dag.map(%sum, %left) <a = operand.f64[0], b = operand.f64[1], d = sub.f64(a, b) -> d> : (!v, !v) -> !v
  dag.outputs ["y"] %y : !v
}
