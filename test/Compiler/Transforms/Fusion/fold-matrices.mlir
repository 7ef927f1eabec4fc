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

// -----

!m = tensor<0x0xf64>
!x = tensor<0xf64>
#product = #dag.expr<z = const.i64[0], k = var.i64[0](z, z), i = index.i64[0], a = at.f64[0](i, k),
                     b = at.f64[1](k), p = mul.f64(a, b), r = reduce.f64[add](k, p) -> r>

// CHECK-LABEL: file "empty"
// CHECK-COUNT-2: dag.map
dag.rank 0 of 1 file "empty" {
  %x = dag.input "x" : !x
  %m = dag.constant <f64 []> : !m
  %0 = dag.map(%m, %x) #product : (!m, !x) -> !x
  %1 = dag.map(%m, %0) #product : (!m, !x) -> !x
  dag.outputs ["y"] %1 : !x
}

// -----

!m = tensor<2x2xf64>
!x = tensor<100x2xf64>

// 3 * 0.1 - 0.3 is rounding noise, whereas 1e-30 has not come from cancellation.
// CHECK-LABEL: file "noise"
// CHECK: dag.constant <f64 [0.0, {{[-0-9.e]+}}, 0.1, 1{{(.0)?}}e-30]>
dag.rank 0 of 1 file "noise" {
  %x = dag.input "x" : !x
  %a = dag.constant <f64 [0.1, 1.0e-30, 0.3, 4.0]> : !m
  %m = dag.constant <f64 [3.0, -1.0, 1.0, 0.0]> : !m
  %0 = dag.einsum "ij,ej->ei" %a, %x : (!m, !x) -> !x
  %1 = dag.einsum "ij,ej->ei" %m, %0 : (!m, !x) -> !x
  dag.outputs ["y"] %1 : !x
}

// -----

!m = tensor<3x3xf64>
!x = tensor<2x3xf64>

// A scaled product folds even if the array has fewer rows than the matrix.
// CHECK-LABEL: file "few rows"
// CHECK: reduce.f64
// CHECK-NOT: reduce.f64
dag.rank 0 of 1 file "few rows" {
  %x = dag.input "x" : !x
  %s = dag.input "s" : !x
  %a = dag.constant <f64 [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]> : !m
  %0 = dag.einsum "ij,ej->ei" %a, %x : (!m, !x) -> !x
  %1 = dag.einsum "ei,ij,ej->ei" %s, %a, %0 : (!x, !m, !x) -> !x
  dag.outputs ["y"] %1 : !x
}
