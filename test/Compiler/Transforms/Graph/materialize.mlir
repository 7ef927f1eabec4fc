// RUN: dagplan-opt %s --dagplan-materialize | FileCheck %s --implicit-check-not=dag.materialized
// RUN: dagplan-opt %s --dagplan-materialize=strategy=mpms \
// RUN:   | FileCheck %s --check-prefixes=CHECK,MPMS --implicit-check-not=dag.materialized

// The checker tells the two strategies' answers apart.
// RUN: not dagplan-opt %s --dagplan-materialize --dagplan-check-materialized=strategy=mpms 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// RUN: not dagplan-opt %s --dagplan-materialize=strategy=mpms --dagplan-check-materialized 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXTRA
// MISSING: error: the node should be materialized
// EXTRA: error: the node should not be materialized

!v = tensor<4xi64>
#add = #dag.expr<a = operand.i64[0], b = operand.i64[1], s = add.i64(a, b) -> s>

dag.kernel @k entry "k" [#dag.param<in "a" : !v>, #dag.param<out "b" : !v>] source ""

// MPMS adds nothing in a function.
dag.function @f ["a"] rank 0 {
  // CHECK: dag.input "a" {dag.materialized = ["parameter"]}
  %a = dag.input "a" : !v
  // CHECK: dag.step {dag.materialized = ["step"]}
  %step = dag.step : tensor<i64>
  %0 = dag.map(%a, %step) #add : (!v, tensor<i64>) -> !v
  // CHECK: dag.materialized = ["function output"]
  %1 = dag.map(%0, %0) #add : (!v, !v) -> !v
  dag.outputs ["b"] %1 : !v
}

// CHECK-LABEL: dag.rank 0
dag.rank 0 of 2 {
  // CHECK: dag.materialized = ["input", "output"]
  %x = dag.input "x" : !v
  // CHECK: dag.materialized = ["constant"]
  %c = dag.constant <i64 [0, 1, 2, 3]> : !v
  // CHECK: dag.materialized = ["size"]
  %n = dag.size "n" = 4 : tensor<i64>
  // CHECK: dag.materialized = ["received"]
  %r = dag.recv from 1 tag 0 -> !v
  // CHECK: dag.materialized = ["sparse product"]
  %0 = dag.csr_matmul %x, %c, %c, %x : (!v, !v, !v, !v) -> tensor<3xi64>
  // CHECK: dag.materialized = ["stored"]
  %1 = dag.roll %x by 1 axis 0 {dag.stored} : (!v) -> !v
  // CHECK: dag.materialized = ["sent", "kernel operand", "call operand"]
  %2 = dag.roll %x by 2 axis 0 : (!v) -> !v
  %3 = dag.roll %x by 3 axis 0 {dag.materialized = ["stale"]} : (!v) -> !v
  %4 = dag.send %2, %3 to 1 tag 0 : (!v, !v) -> !v
  %5 = dag.extern @k(%2) : (!v) -> !dag.results
  %6 = dag.call @f(%2) : (!v) -> !dag.results
  // CHECK: dag.materialized = ["call result"]
  %7 = dag.result "b" of %5 : !v
  dag.outputs ["x"] %x : !v
}

// CHECK-LABEL: dag.rank 1
dag.rank 1 of 2 {
  // CHECK-COUNT-3: dag.materialized = ["input"{{.*}}]
  %a = dag.input "a" : !v
  %b = dag.input "b" : !v
  %eight = dag.input "eight" : tensor<8xi64>

  // MPMS: {dag.label = "shared", dag.materialized = ["mpms"]}
  %shared = dag.map(%a, %b) #add {dag.label = "shared"} : (!v, !v) -> !v
  %one_source = dag.map(%a, %a) #add : (!v, !v) -> !v
  %once = dag.map(%shared, %one_source) #add : (!v, !v) -> !v
  %0 = dag.stack %shared, %once, %one_source axis 0 : (!v, !v, !v) -> tensor<3x4xi64>

  // A gather counts by how many times larger it is than its source.
  // MPMS: {dag.label = "spread", dag.materialized = ["mpms"]}
  %spread = dag.map(%a, %b) #add {dag.label = "spread"} : (!v, !v) -> !v
  %1 = dag.index %spread, %eight ["$1"] : (!v, tensor<8xi64>) -> tensor<8xi64>
  %picked = dag.map(%a, %b) #add : (!v, !v) -> !v
  %2 = dag.index %picked [0] : (!v) -> tensor<i64>
  %3 = dag.index %picked [1] : (!v) -> tensor<i64>
  %symbolic = dag.map(%a, %b) #add {dag.symbolic} : (!v, !v) -> !v
  %4 = dag.index %symbolic, %eight ["$1"] : (!v, tensor<8xi64>) -> tensor<8xi64>

  // MPMS: {dag.extent_uses = 2 : i64, dag.materialized = ["mpms"]}
  %extent = dag.map(%2, %3) #add {dag.extent_uses = 2} : (tensor<i64>, tensor<i64>) -> tensor<i64>

  // A send has only the predecessors of the value that it passes on.
  %passed = dag.send %b, %a to 0 tag 0 : (!v, !v) -> !v
  %5 = dag.roll %passed by 1 axis 0 : (!v) -> !v
  %6 = dag.map(%5, %5) #add : (!v, !v) -> !v
  dag.outputs []
}
