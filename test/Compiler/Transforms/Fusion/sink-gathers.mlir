// RUN: dagplan-opt %s --split-input-file --dagplan-sink-gathers \
// RUN:   | FileCheck %s --implicit-check-not=dag.map

// Each of the two columns is divided once, and not as often as it is picked.
// CHECK-LABEL: file "repeated-columns"
// CHECK: %[[X:.*]] = dag.input "x"
// CHECK: %[[Y:.*]] = dag.input "y"
// CHECK: %[[Q:.*]] = dag.map(%[[X]], %[[Y]]) {{.*}} div.f64{{.*}} -> tensor<9x2xf64>
// CHECK: %[[Z:.*]] = dag.map(%{{.*}}, %[[Q]]) {{.*}} -> tensor<9x5xf64>
// CHECK: dag.outputs ["z"] %[[Z]]
dag.rank 0 of 1 file "repeated-columns" {
  %x = dag.input "x" : tensor<9x2xf64>
  %y = dag.input "y" : tensor<9x2xf64>
  %a = dag.constant <i64 [1, 0, 0, 1, 0]> : tensor<5xi64>
  %0 = dag.map(%a, %x) <i = index.i64[0], j = index.i64[1], c = at.i64[0](j), v = at.f64[1](i, c) -> v>
      : (tensor<5xi64>, tensor<9x2xf64>) -> tensor<9x5xf64>
  %1 = dag.map(%a, %y) <i = index.i64[0], j = index.i64[1], c = at.i64[0](j), v = at.f64[1](i, c) -> v>
      : (tensor<5xi64>, tensor<9x2xf64>) -> tensor<9x5xf64>
  %2 = dag.map(%0, %1) <p = operand.f64[0], q = operand.f64[1], d = div.f64(p, q) -> d>
      : (tensor<9x5xf64>, tensor<9x5xf64>) -> tensor<9x5xf64>
  dag.outputs ["z"] %2 : tensor<9x5xf64>
}

// -----

// CHECK-LABEL: file "different-tables"
// CHECK-COUNT-2: dag.map{{.*}} at.f64
// CHECK: dag.map{{.*}} div.f64{{.*}} -> tensor<9x5xf64>
dag.rank 0 of 1 file "different-tables" {
  %x = dag.input "x" : tensor<9x2xf64>
  %a = dag.constant <i64 [1, 0, 0, 1, 0]> : tensor<5xi64>
  %b = dag.constant <i64 [1, 1, 0, 1, 0]> : tensor<5xi64>
  %0 = dag.map(%a, %x) <i = index.i64[0], j = index.i64[1], c = at.i64[0](j), v = at.f64[1](i, c) -> v>
      : (tensor<5xi64>, tensor<9x2xf64>) -> tensor<9x5xf64>
  %1 = dag.map(%b, %x) <i = index.i64[0], j = index.i64[1], c = at.i64[0](j), v = at.f64[1](i, c) -> v>
      : (tensor<5xi64>, tensor<9x2xf64>) -> tensor<9x5xf64>
  %2 = dag.map(%0, %1) <p = operand.f64[0], q = operand.f64[1], d = div.f64(p, q) -> d>
      : (tensor<9x5xf64>, tensor<9x5xf64>) -> tensor<9x5xf64>
  dag.outputs ["z"] %2 : tensor<9x5xf64>
}
