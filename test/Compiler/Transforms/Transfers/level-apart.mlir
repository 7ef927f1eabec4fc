// RUN: dagplan-opt %s --dagplan-level-apart | dagplan-opt | FileCheck %s

// The summary travels in the IR, so `dagplan emit` can write the plan of a rank planned apart.
// RUN: dagplan-opt %s --dagplan-level-apart --dagplan-trace-states --dagplan-simplify-phase \
// RUN:   --dagplan-partition-phase --dagplan-lower-phase --dagplan-allocate-phase -o %t.mlir
// RUN: rm -rf %t.plan && dagplan emit %t.mlir -o %t.plan --no-cache && dagplan verify %t.plan
// RUN: FileCheck %s --check-prefix=PLAN < %t.plan/plan.json
// PLAN: "summary": {"rank": 2
// PLAN: "tag": "both", {{.*}} "waits_for": 2}

// CHECK: dag.apart_world_size = 4
// CHECK-SAME: plan.summary = #plan.summary<{joins = {{\[}}[0, 1]], rank = 2
// CHECK-SAME: tag = "both", waits_for = 2
// CHECK-SAME: tag = "one", waits_for = 0
// CHECK-SAME: tag = "none", where =
!v = tensor<f64>
dag.rank 2 of 4 {
  %u = dag.input "u" : !v
  // CHECK: tag "a" {dag.batch = 0 : i64}
  // CHECK: tag "b" {dag.batch = 1 : i64}
  %a = dag.recv from 1 tag "a" -> !v
  %b = dag.recv from 1 tag "b" -> !v
  %both = dag.stack %a, %b axis 0 : (!v, !v) -> tensor<2xf64>
  // CHECK: tag "both" {dag.batch = 2 : i64}
  // CHECK: tag "one" {dag.batch = 1 : i64}
  // CHECK: tag "none" {dag.batch = 0 : i64}
  dag.send %both to 3 tag "both" : (tensor<2xf64>) -> ()
  dag.send %a to 3 tag "one" : (!v) -> ()
  dag.send %u to 3 tag "none" : (!v) -> ()
  dag.outputs []
}
