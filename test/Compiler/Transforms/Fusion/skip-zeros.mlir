// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums --dagplan-skip-zeros=fast-math | FileCheck %s
// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums --dagplan-skip-zeros | FileCheck %s --check-prefix=EXACT

!m = tensor<2x12xf64>
!x = tensor<100x12xf64>

// CHECK-LABEL: file "sparse"
// CHECK-DAG: %[[COLUMNS:.*]] = dag.constant <i32 [3, 11]>
// CHECK-DAG: %[[VALUES:.*]] = dag.constant <f64 [5.0, 7.0]>
// CHECK: dag.map({{.*}}%[[COLUMNS]]
// Two rows do not repay a count of the NaNs in all columns.
// EXACT-LABEL: file "sparse"
// EXACT-NOT: dag.constant <i32
dag.rank 0 of 1 file "sparse" {
  %x = dag.input "x" : !x
  %m = dag.constant <f64 [0.0, 0.0, 0.0, 5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0,
                          0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 7.0]> : !m
  %0 = dag.einsum "ij,ej->ei" %m, %x : (!m, !x) -> tensor<100x2xf64>
  dag.outputs ["y"] %0 : tensor<100x2xf64>
}

// -----

!m = tensor<1x4xf64>
!x = tensor<100x4xf64>

// CHECK-LABEL: file "dense"
// CHECK-NEXT: %[[X:.*]] = dag.input
// CHECK-NEXT: %[[M:.*]] = dag.constant <f64 [1.0, 0.0, 2.0, 3.0]>
// CHECK-NEXT: dag.map(%[[M]], %[[X]])
dag.rank 0 of 1 file "dense" {
  %x = dag.input "x" : !x
  %m = dag.constant <f64 [1.0, 0.0, 2.0, 3.0]> : !m
  %0 = dag.einsum "ij,ej->ei" %m, %x : (!m, !x) -> tensor<100x1xf64>
  dag.outputs ["y"] %0 : tensor<100x1xf64>
}

// -----

!m = tensor<8x5xf64>
!x = tensor<100x5xf64>

// EXACT-LABEL: file "counted"
// EXACT: %[[COUNT:.*]] = dag.map{{.*}} isnan{{.*}} -> tensor<100x1xf64>
// EXACT: %[[COLUMNS:.*]] = dag.constant <i32
// EXACT: dag.map(%[[COUNT]], %[[COLUMNS]]
dag.rank 0 of 1 file "counted" {
  %x = dag.input "x" : !x
  %m = dag.constant <f64 [1.0, 0.0, 0.0, 0.0, 0.0,  0.0, 2.0, 0.0, 0.0, 0.0,
                          0.0, 0.0, 3.0, 0.0, 0.0,  0.0, 0.0, 0.0, 4.0, 0.0,
                          5.0, 0.0, 0.0, 0.0, 0.0,  0.0, 6.0, 0.0, 0.0, 0.0,
                          0.0, 0.0, 7.0, 0.0, 0.0,  0.0, 0.0, 0.0, 8.0, 0.0]> : !m
  %0 = dag.einsum "ij,ej->ei" %m, %x : (!m, !x) -> tensor<100x8xf64>
  dag.outputs ["y"] %0 : tensor<100x8xf64>
}
