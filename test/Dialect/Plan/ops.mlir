// RUN: dagplan-opt %s | dagplan-opt | FileCheck %s
// RUN: dagplan-opt %s --mlir-print-op-generic | dagplan-opt | FileCheck %s
// RUN: dagplan-opt %s --emit-bytecode | dagplan-opt | FileCheck %s

// CHECK-DAG: #[[IN:.*]] = #plan.transpose_kernel<toTile = true, itemBytes = 8, outer = 1, inner = 2, tileRows = 4>
// CHECK-DAG: #[[LOOP:.*]] = #plan.loop_kernel<"tg", writes = 1, parameters = 0, prefetches = false, [<loops = 1, lanes = 1, body = <{{.*}} at.f64[1]{{.*}}>>]>
// CHECK-DAG: #[[C:.*]] = #plan.extern_kernel<name = "k", entry = "f", signature = [#dag.param<out "y" : tensor<4x2xf64>>], source = "int i;">
// CHECK-DAG: #[[QUEUE:.*]] = #plan.prefetch_kernel<reads = 1, writes = 1, streams = 0>
#queue = #plan.prefetch_kernel<reads = 1, writes = 1, streams = 0>
#in = #plan.transpose_kernel<toTile = true, itemBytes = 8, outer = 1, inner = 2, tileRows = 4>
#loop = #plan.loop_kernel<"tg", writes = 1, parameters = 0, prefetches = false, [<loops = 1, lanes = 1,
    body = <n = const.i64[8], i = index.i64[0], to = at.f64[1](i), x = at.f64[0](i) -> n, to, x>>]>
#c = #plan.extern_kernel<name = "k", entry = "f",
    signature = [#dag.param<out "y" : tensor<4x2xf64>>], source = "int i;">
!b = memref<4x2xf64>

// CHECK: plan.rank 3 states [#dag.state<name = "s", input = "x", output = "y", zeros = true>]
// CHECK-SAME: attributes {arena_bytes = 128 : i64}
plan.rank 3 states [#dag.state<name = "s", input = "x", output = "y", zeros = true>]
    attributes {arena_bytes = 128} {
  // CHECK-NEXT: %[[X:.*]] = plan.input "x" : memref<4x2xf64>
  // CHECK-NEXT: %[[ROW:.*]] = plan.input "row" role "stream" : memref<1x2xf64>
  // CHECK-NEXT: %[[Y:.*]] = plan.result : memref<4x2xf64>
  // CHECK-NEXT: %[[FLAGS:.*]] = plan.constant(<bool [false, true]>) : memref<2xi1>
  // CHECK-NEXT: %[[STEP:.*]] = plan.step : memref<i64>
  // CHECK-NEXT: %[[TEMPORARY:.*]] = plan.arena at 64 : memref<4x2xf64>
  %x = plan.input "x" : !b
  %row = plan.input "row" role "stream" : memref<1x2xf64>
  %y = plan.result : !b
  %flags = plan.constant(<bool [false, true]>) : memref<2xi1>
  %step = plan.step : memref<i64>
  %temporary = plan.arena at 64 : !b

  // CHECK-NEXT: plan.group tiles 1 flops 8 {
  // CHECK-NEXT: %[[TILE:.*]] = plan.tile at 0 : memref<2x4xf64>
  // CHECK-NEXT: plan.launch #[[IN]](%[[X]]) -> (%[[TILE]]) [4] : (memref<4x2xf64>) ->
  // CHECK-NEXT: plan.launch #[[LOOP]](%[[TILE]]) -> (%[[TEMPORARY]]) []
  // CHECK-NEXT: plan.launch #[[C]]() -> (%[[Y]]) [] : () ->
  // CHECK-NEXT: plan.launch #[[QUEUE]](%[[X]]) -> (%[[TILE]]) []
  plan.group tiles 1 flops 8 {
    %tile = plan.tile at 0 : memref<2x4xf64>
    plan.launch #in(%x) -> (%tile) [4] : (!b) -> (memref<2x4xf64>)
    plan.launch #loop(%tile) -> (%temporary) [] : (memref<2x4xf64>) -> (!b)
    plan.launch #c() -> (%y) [] : () -> (!b)
    plan.launch #queue(%x) -> (%tile) [] : (!b) -> (memref<2x4xf64>)
  }

  // CHECK: plan.copy %[[TEMPORARY]] to %[[Y]] : memref<4x2xf64>
  // CHECK-NEXT: plan.update %[[Y]], %[[ROW]] at %[[STEP]] axis 0 :
  // CHECK-NEXT: plan.check "it failed" %[[FLAGS]] : memref<2xi1>
  // CHECK-NEXT: plan.outputs ["y"] %[[Y]] : memref<4x2xf64>
  plan.copy %temporary to %y : !b
  plan.update %y, %row at %step axis 0 : !b, memref<1x2xf64>, memref<i64>
  plan.check "it failed" %flags : memref<2xi1>
  plan.outputs ["y"] %y : !b
}
