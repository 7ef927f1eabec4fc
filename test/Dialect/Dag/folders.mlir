// RUN: dagplan-opt %s --canonicalize | FileCheck %s

!square = tensor<3x3xf64>

// CHECK-LABEL: dag.rank 0
// CHECK-NEXT: %[[X:.*]] = dag.input "x"
// CHECK-NEXT: dag.input "empty"
// CHECK-NEXT: dag.outputs ["y"] %[[X]]
dag.rank 0 of 4 {
  %x = dag.input "x" : !square
  %empty = dag.input "empty" : tensor<0x3xf32>
  %0 = dag.reshape %x : (!square) -> !square
  %1 = dag.transpose %0 [0, 1] : (!square) -> !square
  %2 = dag.roll %1 by 0 axis 1 : (!square) -> !square
  %3 = dag.index %2 [from 0 count 3 step 1, from 0 count 3 step 1] : (!square) -> !square
  %4 = dag.map(%empty, %3) <t0 = operand.f64[1] -> t0> : (tensor<0x3xf32>, !square) -> !square
  %5 = dag.concatenate %empty, %4 axis 0 : (tensor<0x3xf32>, !square) -> !square
  %6 = dag.einsum "ij->ij" %5 : (!square) -> !square
  dag.outputs ["y"] %6 : !square
}

// CHECK-LABEL: dag.rank 1
// CHECK-NEXT: %[[X:.*]] = dag.input "x"
// CHECK-NEXT: dag.reshape %[[X]] : {{.*}} -> tensor<6x4xf64>
// CHECK-NEXT: dag.transpose %[[X]] [1, 2, 0]
// CHECK-NEXT: dag.roll %[[X]] by 1 axis 2
// CHECK-NEXT: dag.outputs
dag.rank 1 of 4 {
  %x = dag.input "x" : tensor<2x3x4xf64>
  %0 = dag.reshape %x : (tensor<2x3x4xf64>) -> tensor<24xf64>
  %1 = dag.reshape %0 : (tensor<24xf64>) -> tensor<6x4xf64>
  %2 = dag.transpose %x [1, 0, 2] : (tensor<2x3x4xf64>) -> tensor<3x2x4xf64>
  %3 = dag.transpose %2 [0, 2, 1] : (tensor<3x2x4xf64>) -> tensor<3x4x2xf64>
  %4 = dag.roll %x by 3 axis 2 : (tensor<2x3x4xf64>) -> tensor<2x3x4xf64>
  %5 = dag.roll %4 by 2 axis 2 : (tensor<2x3x4xf64>) -> tensor<2x3x4xf64>
  dag.outputs ["a", "b", "c"] %1, %3, %5 : tensor<6x4xf64>, tensor<3x4x2xf64>, tensor<2x3x4xf64>
}

// These keep their operand's type, or nearly, but move its elements.
// CHECK-LABEL: dag.rank 2
// CHECK: dag.map
// CHECK-NEXT: dag.index
// CHECK-NEXT: dag.einsum
// CHECK-NEXT: dag.roll
// CHECK-NEXT: dag.roll
// CHECK-NEXT: dag.reshape
// CHECK-NEXT: dag.reshape
dag.rank 2 of 4 {
  %x = dag.input "x" : tensor<3xf64>
  %0 = dag.map(%x) <t0 = operand.f64[0] -> t0> : (tensor<3xf64>) -> !square
  %1 = dag.index %0 [from 2 count 3 step -1, from 0 count 3 step 1] : (!square) -> !square
  %2 = dag.einsum "ij->ji" %1 : (!square) -> !square
  %3 = dag.roll %2 by 1 axis 0 : (!square) -> !square
  %4 = dag.roll %3 by 2 axis 1 : (!square) -> !square
  %5 = dag.reshape %4 fortran : (!square) -> tensor<9xf64>
  %6 = dag.reshape %5 : (tensor<9xf64>) -> !square
  dag.outputs ["y"] %6 : !square
}

// CHECK-LABEL: dag.rank 3
// CHECK: %[[KEPT:.*]] = dag.roll {{.*}} {dag.materialized = ["mpms"]}
// CHECK-NEXT: %[[FLAT:.*]] = dag.reshape %[[KEPT]] {dag.stored}
// CHECK-NEXT: dag.reshape %[[FLAT]]
dag.rank 3 of 4 {
  %x = dag.input "x" : !square
  %0 = dag.roll %x by 0 axis 0 {dag.materialized = ["mpms"]} : (!square) -> !square
  %1 = dag.reshape %0 {dag.stored} : (!square) -> tensor<9xf64>
  %2 = dag.reshape %1 : (tensor<9xf64>) -> !square
  dag.outputs ["y"] %2 : !square
}
