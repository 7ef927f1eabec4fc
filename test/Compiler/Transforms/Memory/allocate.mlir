// RUN: dagplan-opt %s --dagplan-allocate | FileCheck %s

!b = memref<128xf64>

// Two of the three buffers are live at a time, so the last takes the place of the first.
// CHECK-LABEL: plan.rank 0
// CHECK-SAME: arena_bytes = 2048 : i64, max_live_bytes = 2048 : i64, scratch_bytes = 0
// CHECK: plan.arena at [[#FIRST:]]
// CHECK: plan.arena at [[#1024 - FIRST]]
// CHECK: plan.arena at [[#FIRST]]
plan.rank 0 states [] {
  %x = plan.input "x" : !b
  %a = plan.arena : !b
  %b = plan.arena : !b
  %c = plan.arena : !b
  plan.copy %x to %a : !b
  plan.copy %a to %b : !b
  plan.copy %b to %c : !b
  plan.outputs []
}

!tile = memref<8x16xf64>
#in = #plan.transpose_kernel<toTile = true, itemBytes = 8, outer = 1, inner = 8, tileRows = 16>
#out = #plan.transpose_kernel<toTile = false, itemBytes = 8, outer = 1, inner = 8, tileRows = 16>

// Tiles are reused from launch to launch. Arena buffers are not: another thread may be at
// any launch of the group.
// CHECK-LABEL: plan.rank 1
// CHECK-SAME: arena_bytes = 2048 : i64, max_live_bytes = 3072 : i64, scratch_bytes = 1024
// CHECK-COUNT-2: plan.tile at 0
plan.rank 1 states [] {
  %x = plan.input "x" : !b
  %a = plan.arena : !b
  %b = plan.arena : !b
  plan.group tiles 1 flops 0 {
    %0 = plan.tile : !tile
    %1 = plan.tile : !tile
    plan.launch #in(%x) -> (%0) [16] : (!b) -> (!tile)
    plan.launch #out(%0) -> (%a) [16] : (!tile) -> (!b)
    plan.launch #in(%x) -> (%1) [16] : (!b) -> (!tile)
    plan.launch #out(%1) -> (%b) [16] : (!tile) -> (!b)
  }
  plan.outputs []
}
