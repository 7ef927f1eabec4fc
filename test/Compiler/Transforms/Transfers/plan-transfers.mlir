// RUN: dagplan-opt %s --pass-pipeline='builtin.module(dagplan-plan-transfers,plan.rank(dagplan-allocate),dagplan-verify-plan)' \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: dagplan-opt %s --dagplan-plan-transfers=coalesce-bytes=0 | FileCheck %s --check-prefix=ALONE
// RUN: dagplan-opt %s --dagplan-plan-transfers=relay-fanout=1 | FileCheck %s --check-prefix=RELAY

// ALONE-COUNT-3: plan.message "send"
// RELAY: src = 2, dst = 1, tag = "0 relayed from rank 0", {{.*}} staging = <dense, staged>
!array = memref<8x8xf32>

// CHECK-LABEL: plan.rank 0
plan.rank 0 states [] {
  // CHECK: %[[U:.*]] = plan.input
  // CHECK: %[[DENSE:.*]] = plan.arena at {{.*}} : memref<256xui8>
  // CHECK: %[[BOTH:.*]] = plan.message "send" channel 0
  // CHECK-SAME: staging = <dense, copy>, message = 0, offset = 0,
  // CHECK-SAME: staging = <tile [4, 4], copy>, message = 0, offset = 256,
  // CHECK: %[[AGAIN:.*]] = plan.message "send" channel 0
  // CHECK-SAME: dst = 1, {{.*}} staging = <dense, staged>{{.*}}(%[[U]]) via (%[[DENSE]])
  // CHECK-NEXT: plan.start %[[BOTH]]
  // CHECK-NEXT: plan.start %[[AGAIN]]
  // CHECK-NEXT: plan.wait %[[BOTH]]
  %u = plan.input "u" : !array
  plan.send %u : !array to 2 tag 0
  plan.send %u : !array to 2 tag 1 {dag.staging_tile = array<i64: 4, 4>}
  plan.send %u : !array to 1 tag 0
  plan.outputs []
}

// A receive is posted first, awaited where it is needed, and keeps its bytes
// to itself in between.
// CHECK-LABEL: plan.rank 1
// CHECK-SAME: arena_bytes = 512
plan.rank 1 states [] {
  // CHECK: plan.start %[[M:[0-9]+]]
  // CHECK: plan.copy
  // CHECK: plan.wait %[[M]]
  %v = plan.input "v" : !array
  %early = plan.arena : !array
  plan.copy %v to %early : !array
  %late = plan.arena : !array
  plan.recv %late : !array from 0 tag 0
  plan.outputs []
}

// One wait serves both arrays of a message.
// CHECK-LABEL: plan.rank 2
// CHECK: plan.wait
// CHECK-NEXT: plan.outputs
plan.rank 2 states [] {
  %a = plan.arena : !array
  %b = plan.result : !array
  plan.recv %a : !array from 0 tag 0
  plan.recv %b : !array from 0 tag 1
  plan.outputs ["b"] %b : !array
}
