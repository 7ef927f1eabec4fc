// RUN: dagplan-opt %s --split-input-file --dagplan-lower-to-maps --dagplan-simplify \
// RUN:   --dagplan-compose-gathers | FileCheck %s --implicit-check-not=dag.map

!v = tensor<5xf64>
!i = tensor<5xi64>

// x[a][b] is x[a[b]], and the sine moves behind both.
// CHECK-LABEL: file "through-a-map"
// CHECK: %[[TABLE:.*]] = dag.constant <u8 [2, 7, 0, 9, 4]>
// CHECK: %[[X:.*]] = dag.input
// CHECK: %[[PICKED:.*]] = dag.map(%[[TABLE]], %[[X]])
// CHECK: %[[Y:.*]] = dag.map(%[[PICKED]]) {{.*}} sin.f64
// CHECK: dag.outputs ["y"] %[[Y]]
dag.rank 0 of 1 file "through-a-map" {
  %x = dag.input "x" : tensor<10xf64>
  %a = dag.constant <i64 [7, 2, -1, 4, 0]> : !i
  %b = dag.constant <i64 [1, 0, 4, 2, 3]> : !i
  %0 = dag.index %x, %a ["$1"] : (tensor<10xf64>, !i) -> !v
  %1 = dag.map(%0) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  %2 = dag.index %1, %b ["$1"] : (!v, !i) -> !v
  dag.outputs ["y"] %2 : !v
}

// -----

!v = tensor<5xf64>
!i = tensor<5xi64>

// CHECK-LABEL: file "regular-table"
// CHECK-NEXT: %[[X:.*]] = dag.input
// CHECK-NEXT: dag.map(%[[X]]) {{.*}} const.i64[-2]{{.*}} const.i64[9]
dag.rank 0 of 1 file "regular-table" {
  %x = dag.input "x" : tensor<10xf64>
  %a = dag.constant <i64 [9, 7, 5, 3, 1]> : !i
  %0 = dag.index %x, %a ["$1"] : (tensor<10xf64>, !i) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

!v = tensor<5xf64>
!i = tensor<5xi64>

// The sine has another reader, so moving it would compute it twice.
// CHECK-LABEL: file "shared-map"
// CHECK: %[[X:.*]] = dag.input
// CHECK: %[[SIN:.*]] = dag.map(%[[X]]) {{.*}} sin.f64
// CHECK: dag.map(%{{.*}}, %[[SIN]])
dag.rank 0 of 1 file "shared-map" {
  %x = dag.input "x" : !v
  %a = dag.constant <i64 [1, 0, 4, 2, 3]> : !i
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  %1 = dag.index %0, %a ["$1"] : (!v, !i) -> !v
  dag.outputs ["sin", "y"] %0, %1 : !v, !v
}

// -----

// The rows of the differences are gathered, so they are computed in that order.
// CHECK-LABEL: file "row-by-row"
// CHECK: %[[TABLE:.*]] = dag.constant <u8 [4, 7, 2]>
// CHECK: %[[X:.*]] = dag.input
// CHECK: %[[ROWS:.*]] = dag.map(%[[TABLE]], %[[X]]) {{.*}} -> tensor<3x2xf64>
// CHECK: %[[Y:.*]] = dag.map(%[[ROWS]]) {{.*}} sub.f64
// CHECK: dag.outputs ["y"] %[[Y]]
dag.rank 0 of 1 file "row-by-row" {
  %x = dag.input "x" : tensor<10x2xf64>
  %a = dag.constant <i64 [7, 2, 4]> : tensor<3xi64>
  %b = dag.constant <i64 [2, 0, 1]> : tensor<3xi64>
  %0 = dag.map(%a, %x) <i = index.i64[0], j = index.i64[1], r = at.i64[0](i), v = at.f64[1](r, j) -> v>
      : (tensor<3xi64>, tensor<10x2xf64>) -> tensor<3x2xf64>
  %1 = dag.map(%0) <i = index.i64[0], z = const.i64[0], o = const.i64[1], l = at.f64[0](i, z),
      r = at.f64[0](i, o), d = sub.f64(l, r) -> d> : (tensor<3x2xf64>) -> tensor<3xf64>
  %2 = dag.index %1, %b ["$1"] : (tensor<3xf64>, tensor<3xi64>) -> tensor<3xf64>
  dag.outputs ["y"] %2 : tensor<3xf64>
}
