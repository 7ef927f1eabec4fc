// RUN: not dagplan-opt %s --split-input-file --pass-pipeline='builtin.module(dagplan-plan-transfers,plan.rank(dagplan-allocate),dagplan-verify-plan)' 2>&1 \
// RUN:   | FileCheck %s

// CHECK: error: transfer_cycle: the ranks would deadlock:
// CHECK-NEXT: rank 0 waits for rank 0 to send tag "u"
plan.rank 0 states [] {
  %u = plan.arena : memref<f32>
  plan.recv %u : memref<f32> from 0 tag "u"
  plan.send %u : memref<f32> to 0 tag "u"
  plan.outputs []
}

// -----

// CHECK: error: rank 0: not_staged: transfer 0 (rank 0 to rank 0, tag "u") is marked as staged
plan.rank 0 states [] {
  %unwritten = plan.arena : memref<f32>
  %v = plan.arena : memref<f32>
  plan.send %unwritten : memref<f32> to 0 tag "u"
  plan.recv %v : memref<f32> from 0 tag "u"
  plan.outputs []
}

// -----

// CHECK: node 'lonely': unmatched_transfer: transfer 0 (rank 0 to rank 0, tag "u") has no receive
plan.rank 0 states [] {
  %u = plan.input "u" : memref<f32>
  plan.send %u : memref<f32> to 0 tag "u" loc("lonely")
  plan.outputs []
}
