// RUN: dagplan-opt %s --dagplan-compose-gathers | FileCheck %s

!v = tensor<4xf64>
!i = tensor<4xi32>
#gather = #dag.expr<k = operand.i32[1], c = cast.i64(k), v = at.f64[0](c) -> v>

// Gathers that read out of range stay, for dagplan-lower-to-maps to check.
// CHECK: %[[HIGH:.*]] = dag.constant <i32 [1, 4, 3, 0]>
// CHECK: %[[LOW:.*]] = dag.constant <i32 [1, -900000000, 3, 0]>
// CHECK: %[[FIRST:.*]] = dag.map({{.*}}, %[[HIGH]])
// CHECK: dag.map(%[[FIRST]], %[[LOW]])
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %high = dag.constant <i32 [1, 4, 3, 0]> : !i
  %low = dag.constant <i32 [1, -900000000, 3, 0]> : !i
  %0 = dag.map(%x, %high) #gather : (!v, !i) -> !v
  %1 = dag.map(%0, %low) #gather : (!v, !i) -> !v
  dag.outputs ["y"] %1 : !v
}
