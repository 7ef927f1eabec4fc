// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums \
// RUN:   | FileCheck %s --implicit-check-not=dag.einsum --implicit-check-not=dag.map

!m = tensor<50x50xf64>
!v = tensor<50xf64>

// Two products with a vector are cheaper than one of two matrices.
// CHECK-LABEL: file "order"
// CHECK: %[[A:.*]] = dag.input "a"
// CHECK: %[[B:.*]] = dag.input "b"
// CHECK: %[[X:.*]] = dag.input "x"
// CHECK: %[[BX:.*]] = dag.map(%[[B]], %[[X]]) {{.*}} reduce.f64[add]{{.*}} -> tensor<50xf64>
// CHECK: dag.map(%[[A]], %[[BX]]) {{.*}} reduce.f64[add]{{.*}} -> tensor<50xf64>
dag.rank 0 of 1 file "order" {
  %a = dag.input "a" : !m
  %b = dag.input "b" : !m
  %x = dag.input "x" : !v
  %0 = dag.einsum "ij,jk,k->i" %a, %b, %x : (!m, !m, !v) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

// The weights do not vary along j, so they scale the 4 columns of the result, not the 20 of x.
// CHECK-LABEL: file "unit-axis"
// CHECK: %[[W:.*]] = dag.input "w"
// CHECK: %[[SUM:.*]] = dag.map{{.*}} reduce.f64[add]{{.*}} -> tensor<500x4xf64>
// CHECK: dag.map(%[[W]], %[[SUM]])
// CHECK-NOT: reduce
dag.rank 0 of 1 file "unit-axis" {
  %w = dag.input "w" : tensor<500x1xf64>
  %m = dag.input "m" : tensor<4x20xf64>
  %x = dag.input "x" : tensor<500x20xf64>
  %0 = dag.einsum "ej,ij,ej->ei" %w, %m, %x
      : (tensor<500x1xf64>, tensor<4x20xf64>, tensor<500x20xf64>) -> tensor<500x4xf64>
  dag.outputs ["y"] %0 : tensor<500x4xf64>
}

// -----

// CHECK-LABEL: file "trace-of-booleans"
// CHECK: dag.map{{.*}} [[R:t[0-9]+]] = var.i64{{.*}} at.bool[0]([[R]], [[R]]){{.*}} reduce.bool[or]
dag.rank 0 of 1 file "trace-of-booleans" {
  %a = dag.input "a" : tensor<5x5xi1>
  %0 = dag.einsum "ii->" %a : (tensor<5x5xi1>) -> tensor<i1>
  dag.outputs ["y"] %0 : tensor<i1>
}

// -----

// Two gradients could share the product of the metric and the matrices, but it would be a matrix
// for each element.
// CHECK-LABEL: file "gradients"
// CHECK: dag.map{{.*}} -> tensor<3x3x500x16xf64>
// CHECK: dag.map{{.*}} -> tensor<3x500x16xf64>
// CHECK: dag.map{{.*}} -> tensor<3x3x500x16xf64>
// CHECK: dag.map{{.*}} -> tensor<3x500x16xf64>
!metric = tensor<3x3x500x16xf64>
!matrices = tensor<3x16x16xf64>
!field = tensor<500x16xf64>
!gradient = tensor<3x500x16xf64>
dag.rank 0 of 1 file "gradients" {
  %g = dag.input "g" : !metric
  %m = dag.input "m" : !matrices
  %u = dag.input "u" : !field
  %v = dag.input "v" : !field
  %0 = dag.einsum "xrej,rij,ej->xei" %g, %m, %u : (!metric, !matrices, !field) -> !gradient
  %1 = dag.einsum "xrej,rij,ej->xei" %g, %m, %v : (!metric, !matrices, !field) -> !gradient
  dag.outputs ["du", "dv"] %0, %1 : !gradient, !gradient
}

// -----

!metric = tensor<3x500x1xf64>
!d = tensor<3x35x35xf64>
!u = tensor<500x35xf64>

// Two derivatives of a field share its products with the three reference matrices.
// CHECK-LABEL: file "shared-derivatives"
// CHECK: dag.map{{.*}} -> tensor<500x3x35xf64>
// CHECK: dag.map{{.*}} -> tensor<500x35xf64>
// CHECK: dag.map{{.*}} -> tensor<500x3x35xf64>
// CHECK: dag.map{{.*}} -> tensor<500x35xf64>
dag.rank 0 of 1 file "shared-derivatives" {
  %x = dag.input "x" : !metric
  %y = dag.input "y" : !metric
  %d = dag.input "d" : !d
  %u = dag.input "u" : !u
  %0 = dag.einsum "rej,rij,ej->ei" %x, %d, %u : (!metric, !d, !u) -> !u
  %1 = dag.einsum "rej,rij,ej->ei" %y, %d, %u : (!metric, !d, !u) -> !u
  dag.outputs ["a", "b"] %0, %1 : !u, !u
}

// -----

!metric = tensor<3x500x27xf64>
!d = tensor<3x27x27xf64>
!u = tensor<500x27xf64>

// The derivatives of several fields do not share a matrix for each element.
// CHECK-LABEL: file "element-matrices"
// CHECK-COUNT-8: dag.map{{.*}} -> tensor<{{3x500x27|500x3x27|500x27}}xf64>
dag.rank 0 of 1 file "element-matrices" {
  %x = dag.input "x" : !metric
  %d = dag.input "d" : !d
  %a = dag.input "a" : !u
  %b = dag.input "b" : !u
  %c = dag.input "c" : !u
  %e = dag.input "e" : !u
  %0 = dag.einsum "rej,rij,ej->ei" %x, %d, %a : (!metric, !d, !u) -> !u
  %1 = dag.einsum "rej,rij,ej->ei" %x, %d, %b : (!metric, !d, !u) -> !u
  %2 = dag.einsum "rej,rij,ej->ei" %x, %d, %c : (!metric, !d, !u) -> !u
  %3 = dag.einsum "rej,rij,ej->ei" %x, %d, %e : (!metric, !d, !u) -> !u
  dag.outputs ["a", "b", "c", "e"] %0, %1, %2, %3 : !u, !u, !u, !u
}
