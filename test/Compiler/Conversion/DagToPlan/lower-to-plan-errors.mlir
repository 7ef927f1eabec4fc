// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-lower-to-plan
// RUN: not dagplan-opt %s --split-input-file --dagplan-lower-to-plan=vector-bytes=24 2>&1 | FileCheck %s

// CHECK: vector-bytes must be 16, 32 or 64
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<8xf64>
  // expected-error @below {{cannot be lowered before dagplan-lower-to-maps}}
  %0 = dag.roll %x by 1 axis 0 : (tensor<8xf64>) -> tensor<8xf64>
  dag.outputs ["y"] %0 : tensor<8xf64>
}

// -----

!a = tensor<8x8xf64>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  // expected-error @below {{cannot be lowered before}}
  %y = dag.send %x, %x to 0 tag 1 : (!a, !a) -> !a
  dag.outputs ["y"] %y : !a
}
