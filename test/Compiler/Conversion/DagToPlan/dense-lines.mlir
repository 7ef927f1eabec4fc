// RUN: dagplan-opt %s --split-input-file --dagplan-lower-to-maps --dagplan-form-groups \
// RUN:   --dagplan-lower-to-plan | FileCheck %s

!v = tensor<1000xf64>

// Each part of a concatenation gets its own loop over vectors, with no branch.
// CHECK: #plan.loop_kernel<"ggg"
// CHECK-NOT: select.f64
// CHECK-SAME: lanes = 8
// CHECK-NOT: select.f64
// CHECK-SAME: lanes = 8
// CHECK-NOT: select.f64
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %y = dag.input "y" : !v
  %0 = dag.concatenate %x, %y axis 0 : (!v, !v) -> tensor<2000xf64>
  dag.outputs ["z"] %0 : tensor<2000xf64>
}

// -----

!points = tensor<1000x3xf64>

// Vectors run along the points, with one product for each component and no transposes.
// CHECK-NOT: transpose_kernel
// CHECK: #plan.loop_kernel<"ggg"{{.*}}lanes = 4{{.*}} mul.f64{{.*}} mul.f64{{.*}} mul.f64
// CHECK-NOT: transpose_kernel
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !points
  %s = dag.input "s" : tensor<3xf64>
  %0 = dag.map(%x, %s) <x = operand.f64[0], s = operand.f64[1], p = mul.f64(x, s) -> p>
      : (!points, tensor<3xf64>) -> !points
  dag.outputs ["y"] %0 : !points
}

// -----

!m = tensor<1000x1000xf64>

// Only the large arrays are prefetched. A reshape reads them in order, without a remainder.
// CHECK: #plan.loop_kernel<"ss"
// CHECK-NOT: mod.i64
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !m
  %0 = dag.reshape %x : (!m) -> tensor<1000000xf64>
  dag.outputs ["y"] %0 : tensor<1000000xf64>
}

// -----

!m = tensor<100x1000xf64>

// A test that holds for a whole line chooses between two nests, and not between two values.
// CHECK: #plan.loop_kernel
// CHECK-NOT: select.f64
// CHECK-COUNT-2: <loops = 2, lanes = 8
// CHECK-NOT: select.f64
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %keep = dag.input "keep" : tensor<100x1xi1>
  %x = dag.input "x" : !m
  %0 = dag.map(%keep, %x) <k = operand.bool[0], x = operand.f64[1], p = mul.f64(x, x),
      r = select.f64(k, x, p) -> r> : (tensor<100x1xi1>, !m) -> !m
  dag.outputs ["y"] %0 : !m
}

// -----

!grid = tensor<100x64xf64>

// Each end of a short periodic line is one vector, so no nest is scalar.
// CHECK: #plan.loop_kernel<"gg"
// CHECK-SAME: lanes = 8
// CHECK-SAME: lanes = 4
// CHECK-SAME: lanes = 4
// CHECK-NOT: lanes = 1
// CHECK: plan.outputs
dag.rank 0 of 1 {
  %x = dag.input "x" : !grid
  %0 = dag.map(%x) <i = index.i64[0], j = index.i64[1], n = const.i64[64], l = const.i64[2],
      r = const.i64[62], jl = add.i64(j, l), jr = add.i64(j, r), wl = mod.i64(jl, n),
      wr = mod.i64(jr, n), a = at.f64[0](i, wl), b = at.f64[0](i, wr), s = add.f64(a, b) -> s>
      : (!grid) -> !grid
  dag.outputs ["y"] %0 : !grid
}
