// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums --dagplan-lower-to-maps \
// RUN:   --dagplan-form-groups --dagplan-lower-to-plan \
// RUN:   | FileCheck %s --implicit-check-not=plan.arena --implicit-check-not=plan.copy

!v = tensor<1000xf64>

// The sine stays in registers.
// CHECK: #plan.loop_kernel<"gg", writes = 1{{.*}} sin.f64{{.*}} cos.f64
// CHECK-LABEL: plan.rank 0
// CHECK-DAG: %[[X:.*]] = plan.input "x"
// CHECK-DAG: %[[Y:.*]] = plan.result
// CHECK: plan.group
// CHECK-NEXT: plan.launch #kernel(%[[X]]) -> (%[[Y]])
// CHECK-NEXT: }
// CHECK-NEXT: plan.outputs ["y"] %[[Y]]
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  %1 = dag.map(%0) <x = operand.f64[0], c = cos.f64(x) -> c> : (!v) -> !v
  dag.outputs ["y"] %1 : !v
}

// -----

!rows = tensor<1000x10xf64>

// Between two products, the rows are only ever in the tile scratch.
// CHECK: #plan.transpose_kernel<toTile = true
// CHECK: #plan.transpose_kernel<toTile = false
// CHECK-LABEL: plan.rank 0
// CHECK: plan.group
// CHECK: plan.tile
// CHECK-NOT: plan.group
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !rows
  %m = dag.input "m" : tensor<10x10xf64>
  %0 = dag.einsum "ij,ej->ei" %m, %x : (tensor<10x10xf64>, !rows) -> !rows
  %1 = dag.einsum "ij,ej->ei" %m, %0 : (tensor<10x10xf64>, !rows) -> !rows
  dag.outputs ["y"] %1 : !rows
}

// -----

!v = tensor<1000xf64>

// What a later group reads is in the arena.
// CHECK-LABEL: plan.rank 0
// CHECK: %[[SIN:.*]] = plan.arena : memref<1000xf64>
// CHECK: plan.launch {{.*}} -> (%[[SIN]])
// CHECK: plan.group
// CHECK: plan.launch #{{.*}}(%[[SIN]]) ->
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  %1 = dag.roll %0 by 1 axis 0 : (!v) -> !v
  dag.outputs ["y"] %1 : !v
}

// -----

!v = tensor<8xf64>

// A state is updated in place. Any other input must last for the next step.
// CHECK-LABEL: plan.rank 0
// CHECK: %[[STATE:.*]] = plan.input "state"
// CHECK: %[[FIXED:.*]] = plan.input "fixed"
// CHECK: plan.update %[[STATE]],
// CHECK: plan.copy %[[FIXED]] to %[[COPY:.*]] :
// CHECK: plan.update %[[COPY]],
// CHECK: plan.outputs ["next", "y"] %[[STATE]], %[[COPY]]
dag.rank 0 of 1 states [{name = "s", input = "state", output = "next", init = "zeros"}] {
  %state = dag.input "state" : !v
  %fixed = dag.input "fixed" : !v
  %row = dag.input "row" : tensor<1xf64>
  %step = dag.step : tensor<i64>
  %0 = dag.update %state, %row at %step axis 0 : (!v, tensor<1xf64>, tensor<i64>) -> !v
  %1 = dag.update %fixed, %row at %step axis 0 : (!v, tensor<1xf64>, tensor<i64>) -> !v
  dag.outputs ["next", "y"] %0, %1 : !v, !v
}

// -----

// Float literals and lengths are parameters, so one kernel serves both ranks.
// CHECK-LABEL: plan.rank 0
// CHECK: plan.launch #[[KERNEL:[a-z0-9]+]](
// CHECK: plan.rank 1
// CHECK: plan.launch #[[KERNEL]](
dag.rank 0 of 2 {
  %x = dag.input "x" : tensor<50000xf64>
  %0 = dag.map(%x) <x = operand.f64[0], c = const.f64[0.3], y = mul.f64(x, c) -> y>
      : (tensor<50000xf64>) -> tensor<50000xf64>
  dag.outputs ["y"] %0 : tensor<50000xf64>
}
dag.rank 1 of 2 {
  %x = dag.input "x" : tensor<70001xf64>
  %0 = dag.map(%x) <x = operand.f64[0], c = const.f64[0.7], y = mul.f64(x, c) -> y>
      : (tensor<70001xf64>) -> tensor<70001xf64>
  dag.outputs ["y"] %0 : tensor<70001xf64>
}
