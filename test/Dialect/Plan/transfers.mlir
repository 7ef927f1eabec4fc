// RUN: dagplan-opt %s | dagplan-opt | FileCheck %s

// CHECK: #[[TILED:.*]] = #plan.transfer<id = 7, src = 0, dst = 1, tag = "u", array = memref<5x3xf32>, staging = <tile [4, 1], copy>, message = 2, offset = 0, bytes = 96>
// CHECK: #[[DENSE:.*]] = #plan.transfer<id = 9, src = 0, dst = 1, tag = 3 : i64, array = memref<5x3xf32>, staging = <dense, staged>, message = 2, offset = 128, bytes = 60>
!array = memref<5x3xf32>
#tiled = #plan.transfer<id = 7, src = 0, dst = 1, tag = "u", array = !array,
                        staging = <tile [4, 1], copy>, message = 2, offset = 0, bytes = 96>
#dense = #plan.transfer<id = 9, src = 0, dst = 1, tag = 3, array = !array,
                        staging = <dense, staged>, message = 2, offset = 128, bytes = 60>

plan.rank 0 states [] {
  // CHECK: %[[U:.*]] = plan.arena : memref<5x3xf32>
  // CHECK: %[[BYTES:.*]] = plan.arena : memref<96xui8>
  %u = plan.arena : !array
  %bytes = plan.arena : memref<96xui8>
  // CHECK: %[[M:.*]] = plan.message "send" channel 0 [#[[TILED]], #[[DENSE]]](%[[U]], %[[U]]) via (%[[BYTES]], %[[U]])
  %m = plan.message "send" channel 0 [#tiled, #dense](%u, %u) via (%bytes, %u)
      : (!array, !array) via (memref<96xui8>, !array)
  // CHECK: plan.start %[[M]]
  // CHECK: plan.wait %[[M]]
  plan.start %m
  plan.wait %m
  plan.outputs []
}
