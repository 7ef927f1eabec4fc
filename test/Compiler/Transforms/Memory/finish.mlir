// RUN: dagplan-opt %s --dagplan-separate-states --dagplan-separate-states | FileCheck %s --check-prefix=STATES
// RUN: dagplan-opt %s --dagplan-pack-constants | FileCheck %s --check-prefix=PACKED
// RUN: dagplan-opt %s --dagplan-pack-constants --dagplan-count-pages | FileCheck %s --check-prefix=PAGES
// RUN: dagplan-opt %s --dagplan-count-traffic | FileCheck %s --check-prefix=TRAFFIC

#one = #plan.placement<"" over [2], [<0 + 1 on 1>], local 72>
!b = memref<9xf64>

// The second state of an output gets a copy, placed as the output is. A second run adds nothing.
// STATES-LABEL: plan.rank 0
// STATES: %[[NEXT:.*]] = plan.result
// STATES-NEXT: %[[COPY:.*]] = plan.state_copy "b" {placement = #plan.placement<"" over [2], [<0 + 1 on 1>]
// STATES-NEXT: plan.copy %[[NEXT]] to %[[COPY]]
// STATES-NEXT: plan.outputs
plan.rank 0 states [#dag.state<name = "a", input = "a", output = "next">,
                    #dag.state<name = "b", input = "b", output = "next">]
    attributes {devices = #plan.devices<[2], page_bytes 192>} {
  %a = plan.input "a" {placement = #one} : !b
  %b = plan.input "b" {placement = #one} : !b
  %next = plan.result {placement = #one} : !b
  plan.outputs ["next"] %next : !b
}

// Equal data is stored once, whatever its shape, and each constant is aligned.
// PACKED-LABEL: plan.rank 1
// PACKED-SAME: constant_bytes = 72
// PACKED-NEXT: at 0 : memref<2xf64>
// PACKED-NEXT: at 64 : memref<1xf64>
// PACKED-NEXT: at 0 : memref<1x2xf64>
plan.rank 1 states [] {
  %a = plan.constant(<f64 [1.0, 2.0]>) : memref<2xf64>
  %b = plan.constant(<f64 [3.0]>) : memref<1xf64>
  %c = plan.constant(<f64 [1.0, 2.0]>) : memref<1x2xf64>
  plan.outputs []
}

// Each device's constants lie on its own pages. The one at 128 ends at 200, on a second page.
// PACKED-LABEL: plan.rank 2
// PACKED-SAME: constant_pages = [#plan.pages<0 + 2 on 1>, #plan.pages<2 + 1 on 2>]
// PACKED-DAG: at 0 {{.*}}[<0 + 1 on 1>]
// PACKED-DAG: at 128 {{.*}}[<0 + 1 on 1>]
// PACKED-DAG: at 384 {{.*}}[<0 + 1 on 2>]
// PAGES-LABEL: plan.rank 2
// PAGES-DAG: at 0 {{.*}}[<0 + 1 on 1>]
// PAGES-DAG: at 128 {{.*}}[<0 + 2 on 1>]
// PAGES-DAG: at 384 {{.*}}[<0 + 1 on 2>]
plan.rank 2 states [] attributes {devices = #plan.devices<[3], page_bytes 192>} {
  %a = plan.constant(<f64 [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]>) {placement = #one} : !b
  %b = plan.constant(<f64 [2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0]>) {placement = #one} : !b
  %c = plan.constant(<f64 [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]>)
      {placement = #plan.placement<"" over [3], [<0 + 1 on 2>], local 72>} : !b
  plan.outputs []
}

!array = memref<128xf64>
!tile = memref<8x16xf64>
#in = #plan.transpose_kernel<toTile = true, itemBytes = 8, outer = 1, inner = 8, tileRows = 16>
#out = #plan.transpose_kernel<toTile = false, itemBytes = 8, outer = 1, inner = 8, tileRows = 16>

// The input counts once although it is read twice, and the tile does not count.
// TRAFFIC-LABEL: plan.rank 3
// TRAFFIC: traffic_bytes = 2048
plan.rank 3 states [] {
  %x = plan.input "x" : !array
  %y = plan.arena : !array
  plan.group tiles 1 flops 0 {
    %tile = plan.tile : !tile
    plan.launch #in(%x) -> (%tile) [16] : (!array) -> (!tile)
    plan.launch #in(%x) -> (%tile) [16] : (!array) -> (!tile)
    plan.launch #out(%tile) -> (%y) [16] : (!tile) -> (!array)
  }
  plan.outputs []
}
