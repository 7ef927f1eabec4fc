// RUN: dagplan-opt %s --split-input-file --dagplan-lower-to-maps --dagplan-form-groups \
// RUN:   --dagplan-form-wavefronts --dagplan-lower-to-plan | FileCheck %s

!grid = tensor<100x2048xf64>
#sin = #dag.expr<t0 = operand.f64[0], t1 = sin.f64(t0) -> t1>

// The reader is one plane behind, so the ring has two lines of 257 cache lines. The first stage
// also computes the plane before the first, which stands for the last.
// CHECK-NOT: plan.arena
// CHECK: plan.group tiles 101
// CHECK-NEXT: %[[RING:.*]] = plan.tile : memref<4112xf64>
// CHECK-NEXT: plan.launch {{.*}} -> (%[[RING]]) {{.*}}warm_up = 1
// CHECK-NEXT: plan.launch {{.*}}(%[[RING]]) ->
// CHECK-NOT: plan.group
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !grid
  %0 = dag.map(%x) #sin : (!grid) -> !grid
  %1 = dag.roll %0 by 1 axis 0 : (!grid) -> !grid
  %2 = dag.map(%0, %1) <t0 = operand.f64[0], t1 = operand.f64[1], t2 = add.f64(t0, t1) -> t2>
    : (!grid, !grid) -> !grid
  dag.outputs ["y"] %2 : !grid
}

// -----

!grid = tensor<100x2048xf64>
#sin = #dag.expr<t0 = operand.f64[0], t1 = sin.f64(t0) -> t1>

// A read that reaches far needs the whole array.
// CHECK: plan.arena
// CHECK: plan.group
// CHECK-NOT: warm_up
// CHECK: plan.group
dag.rank 0 of 1 {
  %x = dag.input "x" : !grid
  %0 = dag.map(%x) #sin : (!grid) -> !grid
  %1 = dag.roll %0 by 40 axis 0 : (!grid) -> !grid
  dag.outputs ["y"] %1 : !grid
}
