// RUN: dagplan-opt %s --dagplan-lower-einsums --dagplan-block-products | FileCheck %s

!tall = tensor<5003x100xf64>
!square = tensor<256x256xf64>

// Four blocks of 1,250 terms leave three over.
// CHECK: %[[A:.*]] = dag.input "a"
// CHECK-NEXT: %[[BLOCKS:.*]] = dag.map(%[[A]]) {{.*}}[1250]{{.*}} -> tensor<4x100x100xf64>
// CHECK-NEXT: %[[REST:.*]] = dag.map(%[[A]]) {{.*}}[5000]{{.*}} -> tensor<100x100xf64>
// CHECK-NEXT: dag.map(%[[BLOCKS]], %[[REST]]) {{.*}}reduce{{.*}} -> tensor<100x100xf64>
// A short sum stays whole.
// CHECK-NEXT: %[[B:.*]] = dag.input "b"
// CHECK-NEXT: dag.map(%[[B]]) {{.*}}reduce{{.*}} -> tensor<256x256xf64>
// CHECK-NEXT: dag.outputs
dag.rank 0 of 1 {
  %a = dag.input "a" : !tall
  %0 = dag.einsum "ki,kj->ij" %a, %a : (!tall, !tall) -> tensor<100x100xf64>
  %b = dag.input "b" : !square
  %1 = dag.einsum "ik,kj->ij" %b, %b : (!square, !square) -> !square
  dag.outputs ["y", "z"] %0, %1 : tensor<100x100xf64>, !square
}
