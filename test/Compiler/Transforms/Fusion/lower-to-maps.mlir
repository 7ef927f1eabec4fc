// RUN: dagplan-opt %s --split-input-file --dagplan-lower-to-maps \
// RUN:   | FileCheck %s --implicit-check-not=dag.check

!m = tensor<4x6xf64>

// CHECK-LABEL: file "movement"
// CHECK-NEXT: %[[X:.*]] = dag.input
// CHECK-NEXT: dag.map(%[[X]]) {{.*}} mod.i64{{.*}} -> tensor<4x6xf64>
// CHECK-NEXT: dag.map(%[[X]]) {{.*}} -> tensor<6x4xf64>
// CHECK-NEXT: dag.map(%[[X]]) {{.*}} floordiv.i64{{.*}} -> tensor<24xf64>
// CHECK-NEXT: dag.map(%[[X]]) {{.*}} -> tensor<3xf64>
// CHECK-NEXT: dag.map({{.*}} select.f64{{.*}} -> tensor<2x4x6xf64>
// CHECK-NEXT: dag.map({{.*}} select.f64{{.*}} -> tensor<8x6xf64>
dag.rank 0 of 1 file "movement" {
  %x = dag.input "x" : !m
  %0 = dag.roll %x by 1 axis 1 : (!m) -> !m
  %1 = dag.transpose %x [1, 0] : (!m) -> tensor<6x4xf64>
  %2 = dag.reshape %x : (!m) -> tensor<24xf64>
  %3 = dag.index %x [1, from 5 count 3 step -2] : (!m) -> tensor<3xf64>
  %4 = dag.stack %x, %0 axis 0 : (!m, !m) -> tensor<2x4x6xf64>
  %5 = dag.concatenate %x, %0 axis 0 : (!m, !m) -> tensor<8x6xf64>
  dag.outputs []
}

// -----

// CHECK-LABEL: file "gather"
// CHECK: %[[I:.*]] = dag.input "i"
// CHECK-NEXT: %[[FAILED:.*]] = dag.map(%[[I]])
// CHECK-NEXT: dag.check "an index is out of range for axis 0, whose extent is 300" %[[FAILED]]
// CHECK-NEXT: dag.map{{.*}} max.i64{{.*}} min.i64{{.*}} at.f64
dag.rank 0 of 1 file "gather" {
  %x = dag.input "x" : tensor<300xf64>
  %i = dag.input "i" : tensor<5xi64>
  %0 = dag.index %x, %i ["$1"] : (tensor<300xf64>, tensor<5xi64>) -> tensor<5xf64>
  dag.outputs ["y"] %0 : tensor<5xf64>
}

// -----

// No uint8 reaches 300.
// CHECK-LABEL: file "proven-by-type"
// CHECK-NOT: min.i64
dag.rank 0 of 1 file "proven-by-type" {
  %x = dag.input "x" : tensor<300xf64>
  %i = dag.input "i" : tensor<5xui8>
  %0 = dag.index %x, %i ["$1"] : (tensor<300xf64>, tensor<5xui8>) -> tensor<5xf64>
  dag.outputs ["y"] %0 : tensor<5xf64>
}

// -----

// CHECK-LABEL: file "at"
// CHECK: dag.check "an index of an \22at\22 is out of range
// CHECK-NEXT: dag.map{{.*}} min.i64{{.*}} at.f64
dag.rank 0 of 1 file "at" {
  %x = dag.input "x" : tensor<4xf64>
  %0 = dag.map(%x) <i = index.i64[0], x = at.f64[0](i) -> x> : (tensor<4xf64>) -> tensor<5xf64>
  dag.outputs ["y"] %0 : tensor<5xf64>
}

// -----

// CHECK-LABEL: file "sparse"
// CHECK: dag.check "the row starts must rise from 0 to the number of values, 7"
// CHECK: dag.check "an index is out of range for axis 0, whose extent is 4"
// CHECK-NEXT: dag.map{{.*}} reduce.f64[add]{{.*}} -> tensor<2xf64>
dag.rank 0 of 1 file "sparse" {
  %values = dag.input "values" : tensor<7xf64>
  %columns = dag.input "columns" : tensor<7xi32>
  %starts = dag.input "starts" : tensor<3xi32>
  %x = dag.input "x" : tensor<4xf64>
  %0 = dag.csr_matmul %values, %columns, %starts, %x
      : (tensor<7xf64>, tensor<7xi32>, tensor<3xi32>, tensor<4xf64>) -> tensor<2xf64>
  dag.outputs ["y"] %0 : tensor<2xf64>
}

// -----

// An assignment is one map, which needs no check.
// CHECK-LABEL: file "assignment"
// CHECK: %[[V:.*]] = dag.input "v"
// CHECK-NEXT: dag.map(%[[V]], {{.*}} select.f64{{.*}} -> tensor<4x6xf64>
// CHECK-NEXT: dag.outputs
dag.rank 0 of 1 file "assignment" {
  %x = dag.input "x" : tensor<4x6xf64>
  %v = dag.input "v" : tensor<3xf32>
  %0 = dag.assign %x, %v [from 1 count 2 step 1, from 5 count 3 step -2]
      : (tensor<4x6xf64>, tensor<3xf32>) -> tensor<4x6xf64>
  dag.outputs []
}

// -----

// Indices that a map computes from constants are sorted by the planner, and rows
// that have at most one entry need no reduction.
// CHECK-LABEL: file "scatter"
// CHECK: dag.check "an index is out of range for axis 0, whose extent is 4"
// CHECK: dag.constant <i32 [1, 5, 9]>
// CHECK-NEXT: dag.constant <i32 [0, 1, 2, 2, 3]>
// CHECK-NOT: reduce
dag.rank 0 of 1 file "scatter" {
  %x = dag.input "x" : tensor<4xf64>
  %v = dag.input "v" : tensor<3xf64>
  %table = dag.constant <i8 [-1, 0, 1]> : tensor<1x3xi8>
  %i = dag.reshape %table : (tensor<1x3xi8>) -> tensor<3xi8>
  %0 = dag.scatter "add" %x, %i, %v : (tensor<4xf64>, tensor<3xi8>, tensor<3xf64>) -> tensor<4xf64>
  dag.outputs []
}

// -----

// The conditions around a read prove its index, also within a sum.
// CHECK-LABEL: file "padded"
// CHECK-COUNT-2: dag.map
// CHECK-NEXT: dag.outputs
dag.rank 0 of 1 file "padded" {
  %x = dag.input "x" : tensor<4xf64>
  %0 = dag.map(%x) <i = index.i64[0], one = const.i64[1], five = const.i64[5], j = sub.i64(i, one),
                    x = at.f64[0](j), z = const.f64[0.0], low = lt.bool(i, one), high = le.bool(five, i),
                    a = select.f64(high, z, x), b = select.f64(low, z, a) -> b>
      : (tensor<4xf64>) -> tensor<6xf64>
  %1 = dag.map(%x) <i = index.i64[0], lo = const.i64[0], hi = const.i64[9], k = var.i64[0](lo, hi),
                    j = add.i64(i, k), four = const.i64[4], inside = lt.bool(j, four), x = at.f64[0](j),
                    z = const.f64[0.0], a = select.f64(inside, x, z), s = reduce.f64[add](k, a) -> s>
      : (tensor<4xf64>) -> tensor<4xf64>
  dag.outputs []
}
