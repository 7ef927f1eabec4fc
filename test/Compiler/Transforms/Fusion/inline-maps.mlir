// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums --dagplan-lower-to-maps \
// RUN:   --dagplan-inline-maps | FileCheck %s --implicit-check-not=dag.map

!v = tensor<1000xf64>

// CHECK-LABEL: file "shifted"
// CHECK: %[[X:.*]] = dag.input
// CHECK: dag.map(%[[X]]) {{.*}} mod.i64{{.*}} mul.f64
dag.rank 0 of 1 file "shifted" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = mul.f64(x, x) -> s> : (!v) -> !v
  %1 = dag.roll %0 by 1 axis 0 : (!v) -> !v
  dag.outputs ["y"] %1 : !v
}

// -----

!v = tensor<1000xf64>

// CHECK-LABEL: file "materialized"
// CHECK: %[[SQUARE:.*]] = dag.map{{.*}} mul.f64
// CHECK: dag.map(%[[SQUARE]])
dag.rank 0 of 1 file "materialized" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = mul.f64(x, x) -> s> {dag.materialized = ["stored"]} : (!v) -> !v
  %1 = dag.roll %0 by 1 axis 0 : (!v) -> !v
  dag.outputs ["y"] %1 : !v
}

// -----

!v = tensor<1000xf64>
!pairs = tensor<1000x1000xf64>

// The pairs are never written out, and the power is not repeated for each of them.
// CHECK-LABEL: file "pairs"
// CHECK: %[[POWER:.*]] = dag.map{{.*}} pow.f64{{.*}} -> tensor<1000xf64>
// CHECK: dag.map({{.*}}%[[POWER]]{{.*}} sub.f64{{.*}} reduce.f64[add]{{.*}} -> tensor<1000xf64>
dag.rank 0 of 1 file "pairs" {
  %x = dag.input "x" : !v
  %y = dag.input "y" : tensor<1000x1xf64>
  %0 = dag.map(%x) <x = operand.f64[0], p = pow.f64(x, x) -> p> : (!v) -> !v
  %1 = dag.map(%0, %y) <x = operand.f64[0], y = operand.f64[1], d = sub.f64(x, y) -> d>
      : (!v, tensor<1000x1xf64>) -> !pairs
  %2 = dag.einsum "ij->i" %1 : (!pairs) -> !v
  dag.outputs ["sums"] %2 : !v
}

// -----

!v = tensor<1000xf64>

// CHECK-LABEL: file "elementwise"
// CHECK: %[[SQUARE:.*]] = dag.map{{.*}} mul.f64
// CHECK: dag.map(%[[SQUARE]]) {{.*}} sin.f64
dag.rank 0 of 1 file "elementwise" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = mul.f64(x, x) -> s> : (!v) -> !v
  %1 = dag.map(%0) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  dag.outputs ["y"] %1 : !v
}

// -----

!grid = tensor<100x100xf64>
!flat = tensor<10000xf64>

// A stencil is computed on its grid and then flattened, but work that keeps the order of memory
// is done in the flat shape.
// CHECK-LABEL: file "flattened"
// CHECK: dag.map{{.*}} -> tensor<100x100xf64>
// CHECK: dag.map{{.*}} -> tensor<10000xf64>
// CHECK: dag.map{{.*}} mul.f64{{.*}} -> tensor<10000xf64>
dag.rank 0 of 1 file "flattened" {
  %x = dag.input "x" : !grid
  %row = dag.input "row" : tensor<100xf64>
  %0 = dag.roll %x by 1 axis 1 : (!grid) -> !grid
  %1 = dag.reshape %0 : (!grid) -> !flat
  %2 = dag.map(%x, %row) <x = operand.f64[0], y = operand.f64[1], p = mul.f64(x, y) -> p>
      : (!grid, tensor<100xf64>) -> !grid
  %3 = dag.reshape %2 : (!grid) -> !flat
  dag.outputs ["shifted", "scaled"] %1, %3 : !flat, !flat
}
