// RUN: dagplan-opt %s --dagplan-lower-to-maps --dagplan-inline-maps | FileCheck %s
// RUN: dagplan-opt %s --dagplan-pipeline=target=cuda | FileCheck %s --check-prefix=PLAN
// RUN: dagplan-opt %s --dagplan-pipeline | FileCheck %s --check-prefix=PLAN

!v = tensor<1000xf64>

// Thin parts are joined by one map, which only copies, and is not inlined.
// CHECK: %[[X:.*]] = dag.input
// CHECK-NEXT: %[[SQUARE:.*]] = dag.map(%[[X]])
// CHECK-NEXT: %[[JOIN:.*]] = dag.map(%[[X]], %[[SQUARE]]) {{.*}} select.f64{{.*}} -> tensor<1000x9xf64>
// CHECK-NEXT: dag.map(%[[JOIN]])
// CHECK-NOT: dag.update
// The unrolled kernel has no branches left.
// PLAN-NOT: select.f64
// PLAN: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %y = dag.map(%x) <x = operand.f64[0], y = mul.f64(x, x) -> y> : (!v) -> !v
  %0 = dag.stack %x, %y, %x, %y, %x, %y, %x, %y, %x axis 1
      : (!v, !v, !v, !v, !v, !v, !v, !v, !v) -> tensor<1000x9xf64>
  %1 = dag.reshape %0 : (tensor<1000x9xf64>) -> tensor<9000xf64>
  dag.outputs ["y"] %1 : tensor<9000xf64>
}
