// RUN: dagplan-opt %s --dagplan-tile-messages | FileCheck %s

!a = tensor<5x3xf64>

dag.rank 0 of 1 {
  // CHECK: %[[X:.*]] = dag.input
  %x = dag.input "x" : !a
  // CHECK-NEXT: %[[Y:.*]] = dag.map(%[[X]])
  // CHECK-NOT: dag.materialized
  %y = dag.map(%x) <a = operand.f64[0], b = neg.f64(a) -> b> {dag.materialized = ["sent"]} : (!a) -> !a
  // CHECK-NEXT: %[[TILES:.*]] = dag.map(%[[Y]]) {{.*}}select{{.*}} -> tensor<2x3x4x1xf64>
  // CHECK-NEXT: dag.send %[[TILES]] to 0 tag 1 {{.*}}plan.whole_shape = array<i64: 5, 3>
  dag.send %y to 0 tag 1 {dag.end_tile = array<i64: 4, 1>} : (!a) -> ()
  // An input is dense, so the runtime converts it.
  // CHECK-NEXT: dag.send %[[X]] to 0 tag 2
  dag.send %x to 0 tag 2 {dag.end_tile = array<i64: 4, 1>} : (!a) -> ()
  // CHECK-NEXT: %[[GOT:.*]] = dag.recv from 0 tag 1 {{.*}} -> tensor<2x3x4x1xf64>
  // CHECK-NEXT: %[[WHOLE:.*]] = dag.map(%[[GOT]]) {{.*}} -> tensor<5x3xf64>
  // CHECK-NEXT: dag.map(%[[WHOLE]])
  %r = dag.recv from 0 tag 1 {dag.end_tile = array<i64: 4, 1>} -> !a
  %z = dag.map(%r) <a = operand.f64[0], b = neg.f64(a) -> b> : (!a) -> !a
  // CHECK-NEXT: dag.recv from 0 tag 2 {{.*}} -> tensor<5x3xf64>
  %s = dag.recv from 0 tag 2 {dag.end_tile = array<i64: 4, 1>} -> !a
  dag.outputs ["z", "s"] %z, %s : !a, !a
}
