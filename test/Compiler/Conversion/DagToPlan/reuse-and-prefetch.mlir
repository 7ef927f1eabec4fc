// RUN: dagplan-opt %s --dagplan-lower-to-plan | FileCheck %s

!a = tensor<16384x8xf64>
#exp = #dag.expr<a = operand.f64[0], b = exp.f64(a) -> b>
#turn = #dag.expr<i = index.i64[0], j = index.i64[1], k = const.i64[7], l = sub.i64(k, j), a = at.f64[0](i, l) -> a>

// The second group's result takes the buffer that it has finished reading.
// CHECK: #[[LIST:.*]] = #plan.prefetch_kernel
// CHECK: plan.rank
// CHECK: %[[BUFFER:.*]] = plan.arena
// CHECK-NOT: plan.arena
// CHECK: plan.group
// CHECK-NEXT: %[[QUEUE:.*]] = plan.tile : memref<{{[0-9]+}}xi64>
// CHECK-NEXT: plan.launch #[[LIST]]({{.*}}) -> (%[[BUFFER]], %[[QUEUE]])
// CHECK: plan.launch {{.*}}, %[[QUEUE]]) -> (%[[BUFFER]])
// CHECK-NOT: plan.arena
// CHECK: plan.group
// CHECK: plan.launch {{.*}}(%[[BUFFER]], %{{.*}}) -> (%[[TILE:[0-9]+]])
// CHECK: plan.launch {{.*}}(%[[TILE]], %{{.*}}) -> (%[[BUFFER]])
// CHECK-NOT: plan.arena
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  %0 = dag.map(%x) #exp {dag.group = 0, dag.row_axis = 0} : (!a) -> !a
  %1 = dag.map(%0) #exp {dag.group = 1, dag.row_axis = 0} : (!a) -> !a
  %2 = dag.map(%1) #turn {dag.group = 1, dag.row_axis = 0} : (!a) -> !a
  %3 = dag.map(%2) #exp {dag.group = 2, dag.row_axis = 0} : (!a) -> !a
  dag.outputs ["y"] %3 : !a
}
