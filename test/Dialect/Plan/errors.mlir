// RUN: dagplan-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a state needs the string 'init'}}
plan.rank 0 states [{name = "s", input = "x", output = "y"}] {
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  %x = plan.input "x" : memref<8xf64>
  // expected-error @below {{has 2 names for 1 buffers}}
  plan.outputs ["a", "b"] %x : memref<8xf64>
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{block with no terminator}}
  %x = plan.input "x" : memref<8xf64>
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{must be a static, dense memref of a graph dtype}}
  %0 = plan.arena : memref<?xf64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{must be a static, dense memref of a graph dtype}}
  %0 = plan.arena : memref<4xf16>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{must be a static, dense memref of a graph dtype}}
  %0 = plan.arena : memref<4xf64, strided<[2]>>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{must be a static, dense memref of a graph dtype}}
  %0 = plan.arena : memref<4611686018427387904xf64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{has data that does not fill}}
  %0 = plan.constant(#dag.data<f64 [1.0, 2.0]>) : memref<3xf64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{has data that does not fill}}
  %0 = plan.constant(#dag.data<f64 [1.0, 2.0]>) : memref<2xi64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{expects parent op 'plan.group'}}
  %0 = plan.tile : memref<8xf64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  plan.group tiles 1 flops 0 {
    // expected-error @below {{expects parent op 'plan.rank'}}
    %0 = plan.arena : memref<8xf64>
  }
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{attribute 'tiles' failed to satisfy constraint}}
  plan.group tiles 0 flops 0 {
  ^body:
  }
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  %x = plan.input "x" : memref<8xf64>
  %y = plan.result : memref<9xf64>
  // expected-error @below {{all of {from, to} have same type}}
  "plan.copy"(%x, %y) : (memref<8xf64>, memref<9xf64>) -> ()
  plan.outputs []
}

// -----

#in = #plan.transpose_kernel<toTile = true, itemBytes = 8, outer = 1, inner = 2, tileRows = 4>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<8xf64>
  plan.group tiles 1 flops 0 {
    %tile = plan.tile : memref<8xf64>
    // expected-error @below {{has the buffers "tg", 1 written, and 1 parameters; its kernel takes "gt", 1 and 1}}
    plan.launch #in(%tile) -> (%x) [4] : (memref<8xf64>) -> (memref<8xf64>)
  }
  plan.outputs []
}

// -----

#in = #plan.transpose_kernel<toTile = true, itemBytes = 8, outer = 1, inner = 2, tileRows = 4>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<8xf64>
  plan.group tiles 1 flops 0 {
    %tile = plan.tile : memref<8xf64>
    // expected-error @below {{and 0 parameters; its kernel takes "gt", 1 and 1}}
    plan.launch #in(%x) -> (%tile) [] : (memref<8xf64>) -> (memref<8xf64>)
  }
  plan.outputs []
}

// -----

#loops = #plan.loop_kernel<"gt", writes = 2, parameters = 0, prefetches = false,
    [<loops = 0, lanes = 1, body = <i = const.i64[0], a = at.f64[0](i) -> a, a>>]>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<8xf64>
  plan.group tiles 1 flops 0 {
    %tile = plan.tile : memref<8xf64>
    // expected-error @below {{1 written, and 0 parameters; its kernel takes "gt", 2 and 0}}
    plan.launch #loops(%x) -> (%tile) [] : (memref<8xf64>) -> (memref<8xf64>)
  }
  plan.outputs []
}

// -----

#c = #plan.extern_kernel<name = "k", entry = "k", source = "",
    signature = [#dag.param<out "y" : tensor<8xf64>>]>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<8xf64>
  plan.group tiles 1 flops 0 {
    %tile = plan.tile : memref<8xf64>
    // expected-error @below {{its kernel takes "g", 1 and 0}}
    plan.launch #c(%x) -> (%tile) [] : (memref<8xf64>) -> (memref<8xf64>)
  }
  plan.outputs []
}

// -----

#queue = #plan.prefetch_kernel<reads = 1, writes = 1, streams = 1>
plan.rank 0 states [] {
  %list = plan.input "list" : memref<8xi32>
  plan.group tiles 1 flops 0 {
    %queue = plan.tile : memref<8xi64>
    // expected-error @below {{and 1 parameters; its kernel takes "gt", 1 and 6}}
    plan.launch #queue(%list) -> (%queue) [0] : (memref<8xi32>) -> memref<8xi64>
  }
  plan.outputs []
}

// -----

// expected-error @below {{has a state whose output "next" does not exist}}
plan.rank 0 states [#dag.state<name = "u", input = "u", output = "next">] {
  %u = plan.input "u" : memref<8xf64>
  plan.outputs ["y"] %u : memref<8xf64>
}

// -----

// expected-error @below {{init is 'zero'}}
plan.rank 0 states [{name = "u", input = "u", output = "y", init = "zero"}] {
  %u = plan.input "u" : memref<8xf64>
  plan.outputs ["y"] %u : memref<8xf64>
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{has the role 'strem'}}
  %u = plan.input "u" role "strem" : memref<8xf64>
  plan.outputs []
}

// -----

#kernel = #plan.extern_kernel<name = "k", entry = "k", source = "",
                              signature = [7]>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<4x2xf64>
  plan.group tiles 1 flops 0 {
    // expected-error @below {{a signature entry that is no #dag.param}}
    plan.launch #kernel(%x) -> () [] : (memref<4x2xf64>) -> ()
  }
  plan.outputs []
}

// -----

#kernel = #plan.extern_kernel<name = "k", entry = "k", source = "",
                              signature = [#dag.param<in "x" : tensor<400x2xf64>>]>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<4x2xf64>
  plan.group tiles 1 flops 0 {
    // expected-error @below {{gives 'memref<4x2xf64>' for}}
    plan.launch #kernel(%x) -> () [] : (memref<4x2xf64>) -> ()
  }
  plan.outputs []
}

// -----

#kernel = #plan.loop_kernel<"g", writes = 0, parameters = 2, prefetches = true,
                            [<loops = 0, lanes = 1, body = <a = const.i64[0] -> a>>]>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<4x2xf64>
  plan.group tiles 1 flops 0 {
    // expected-error @below {{prefetches, but no queue}}
    plan.launch #kernel(%x) -> () [0, 0] : (memref<4x2xf64>) -> ()
  }
  plan.outputs []
}

// -----

#kernel = #plan.transpose_kernel<toTile = true, itemBytes = 8, outer = 1, inner = 2, tileRows = 4>
plan.rank 0 states [] {
  %x = plan.input "x" : memref<4x2xf64>
  plan.group tiles 1 flops 0 {
    %t = plan.tile : memref<2x4xf64>
    // expected-error @below {{wrong sizes}}
    plan.launch #kernel(%x) -> (%t) [5] : (memref<4x2xf64>) -> memref<2x4xf64>
  }
  plan.outputs []
}
