// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums --dagplan-fold-matrices | FileCheck %s

!m = tensor<2x2xf64>
!x = tensor<100x2xf64>

// CHECK-LABEL: file "folded"
// CHECK: %[[PRODUCT:.*]] = dag.constant <f64 [3.0, 4.0, 2.0, 4.0]>
// CHECK: %[[Y:.*]] = dag.map(%[[PRODUCT]],
// CHECK-NEXT: dag.outputs ["y"] %[[Y]]
dag.rank 0 of 1 file "folded" {
  %x = dag.input "x" : !x
  %a = dag.constant <f64 [1.0, 2.0, 3.0, 4.0]> : !m
  %m = dag.constant <f64 [0.0, 1.0, 2.0, 0.0]> : !m
  %0 = dag.einsum "ij,ej->ei" %a, %x : (!m, !x) -> !x
  %1 = dag.einsum "ij,ej->ei" %m, %0 : (!m, !x) -> !x
  dag.outputs ["y"] %1 : !x
}

// -----

!m = tensor<2x2xf64>
!x = tensor<100x2xf64>

// CHECK-LABEL: file "read elsewhere"
// CHECK: %[[INNER:.*]] = dag.map
// CHECK-NEXT: %[[Y:.*]] = dag.map({{.*}}, %[[INNER]])
// CHECK-NEXT: dag.outputs ["y", "z"] %[[Y]], %[[INNER]]
dag.rank 0 of 1 file "read elsewhere" {
  %x = dag.input "x" : !x
  %a = dag.constant <f64 [1.0, 2.0, 3.0, 4.0]> : !m
  %0 = dag.einsum "ij,ej->ei" %a, %x : (!m, !x) -> !x
  %1 = dag.einsum "ij,ej->ei" %a, %0 : (!m, !x) -> !x
  dag.outputs ["y", "z"] %1, %0 : !x, !x
}
