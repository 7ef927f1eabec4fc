// RUN: dagplan-opt %s --split-input-file --dagplan-lower-to-maps=for-cpu | FileCheck %s

!grid = tensor<6x4xf64>
!layer = tensor<4xf64>

// The read takes its layer from the assignment, and only the stack makes a whole grid.
// CHECK-LABEL: file "loop"
// CHECK: dag.input "v"
// CHECK-NOT: -> tensor<6x4xf64>
// CHECK: %[[STACK:.*]] = dag.map{{.*}} -> tensor<6x4xf64>
// CHECK-NEXT: dag.outputs ["y"] %[[STACK]]
dag.rank 0 of 1 file "loop" {
  %x = dag.input "x" : !grid
  %v = dag.input "v" : !layer
  %0 = dag.assign %x, %v [0, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %1 = dag.assign %0, %v [1, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %r = dag.index %1 [1, from 3 count 4 step -1] : (!grid) -> !layer
  %2 = dag.assign %1, %r [2, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %3 = dag.assign %2, %v [3, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %4 = dag.assign %3, %v [4, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  dag.outputs ["y"] %4 : !grid
}

// -----

!grid = tensor<6x4xf64>
!layer = tensor<4xf64>

// An array that is needed as a whole ends the chain, and both halves are too short for a stack.
// CHECK-LABEL: file "interrupted"
// CHECK-COUNT-5: dag.map{{.*}} -> tensor<6x4xf64>
dag.rank 0 of 1 file "interrupted" {
  %x = dag.input "x" : !grid
  %v = dag.input "v" : !layer
  %0 = dag.assign %x, %v [0, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %1 = dag.assign %0, %v [1, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %2 = dag.assign %1, %v [2, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %3 = dag.assign %2, %v [3, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  %4 = dag.assign %3, %v [4, from 0 count 4 step 1] : (!grid, !layer) -> !grid
  dag.outputs ["y", "z"] %4, %1 : !grid, !grid
}
