// RUN: dagplan-opt %s --dagplan-lower-to-maps --dagplan-match-messages --dagplan-partition \
// RUN:   | FileCheck %s
// RUN: dagplan-opt %s --dagplan-lower-to-maps --dagplan-match-messages \
// RUN:   --dagplan-partition=mode=pytato | FileCheck %s

// A value that was read at a clamped index does not leave before its check.
// CHECK: dag.check {{.*}} {dag.part = 0 : i64}
// CHECK: dag.recv {{.*}} dag.part = 1
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<8xf64>
  %i = dag.input "i" : tensor<4xi64>
  %picked = dag.map(%x, %i) <i = operand.i64[1], v = at.f64[0](i) -> v>
      : (tensor<8xf64>, tensor<4xi64>) -> tensor<4xf64>
  dag.send %picked to 0 tag 0 : (tensor<4xf64>) -> ()
  %y = dag.recv from 0 tag 0 -> tensor<4xf64>
  dag.outputs ["y"] %y : tensor<4xf64>
}
