// RUN: dagplan-opt %s --dagplan-lower-einsums --dagplan-block-products | FileCheck %s

!large = tensor<256x256xf64>
!small = tensor<64x64xf64>
!tensor = tensor<36x36x36x36xf64>

// CHECK: %[[A:.*]] = dag.input "a"
// CHECK: %[[B:.*]] = dag.input "b"
// CHECK-NEXT: %[[BUNDLES:.*]] = dag.map(%[[A]]) {{.*}} -> tensor<{{[0-9]+}}x{{[0-9]+}}x256xf64>
// CHECK-NEXT: %[[PANELS:.*]] = dag.map(%[[B]]) {{.*}} -> tensor<{{[0-9]+}}x256x{{[0-9]+}}xf64>
// CHECK-NEXT: %[[BLOCKS:.*]] = dag.map(%[[PANELS]], %[[BUNDLES]]) {{.*}}reduce
// CHECK-NEXT: dag.map(%[[BLOCKS]]) {{.*}} -> tensor<256x256xf64>
// CHECK-NEXT: %[[C:.*]] = dag.input "c"
// CHECK-NEXT: dag.map(%[[C]]) {{.*}}reduce{{.*}} -> tensor<64x64xf64>
// Several axes count as one.
// CHECK: dag.map({{.*}} -> tensor<{{[0-9]+}}x{{[0-9]+}}x{{[0-9]+}}xf64>
// CHECK: dag.map({{.*}}reduce{{.*}} -> tensor<{{[0-9]+}}x108x{{[0-9]+}}x12xf64>
// CHECK: dag.map({{.*}} -> tensor<36x36x36x36xf64>
dag.rank 0 of 1 {
  %a = dag.input "a" : !large
  %b = dag.input "b" : !large
  %0 = dag.einsum "ik,kj->ij" %a, %b : (!large, !large) -> !large
  %c = dag.input "c" : !small
  %1 = dag.einsum "ik,kj->ij" %c, %c : (!small, !small) -> !small
  %d = dag.input "d" : !tensor
  %2 = dag.einsum "aibj,jcid->abcd" %d, %d : (!tensor, !tensor) -> !tensor
  dag.outputs ["y", "z", "w"] %0, %1, %2 : !large, !small, !tensor
}
