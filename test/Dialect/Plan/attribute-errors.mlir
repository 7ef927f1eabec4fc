// RUN: dagplan-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a list of states}}
plan.rank 0 states ["u"] {
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{names no state, or one that has a copy already}}
  %0 = plan.state_copy "u" : memref<f64>
  plan.outputs []
}

// -----

plan.rank 0 states [] attributes {constant_bytes = 8} {
  // expected-error @below {{needs an offset within the rank's 8 constant_bytes}}
  %0 = plan.constant(<f64 [1.0]>) : memref<f64>
  plan.outputs []
}

// -----

plan.rank 0 states [] attributes {constant_bytes = 8} {
  // expected-error @below {{needs an offset within the rank's 8 constant_bytes}}
  %0 = plan.constant(<f64 [1.0]>) at 64 : memref<f64>
  plan.outputs []
}

// -----

plan.rank 0 states [] attributes {constant_bytes = 8} {
  %0 = plan.constant(<f64 [1.0]>) at 0 : memref<f64>
  // expected-error @below {{overlaps another constant}}
  %1 = plan.constant(<f64 [2.0]>) at 0 : memref<f64>
  plan.outputs []
}

// -----

// expected-error @below {{a page of a plan has a multiple of 64 bytes}}
#devices = #plan.devices<[2], page_bytes 100>

// -----

plan.rank 0 states [] attributes {devices = #plan.devices<[2], page_bytes 64>} {
  // expected-error @below {{needs a placement if, and only if, its rank has devices}}
  %0 = plan.result : memref<f64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{needs a placement if, and only if, its rank has devices}}
  %0 = plan.result {placement = #plan.placement<"" over [2], [<0 + 1 on 0>], local 8>} : memref<f64>
  plan.outputs []
}

// -----

plan.rank 0 states [] attributes {devices = #plan.devices<[2], page_bytes 64>} {
  // expected-error @below {{the runs cover 1 of 2 pages}}
  %0 = plan.result {placement = #plan.placement<"" over [2], [<0 + 1 on 0>], local 8>} : memref<16xf64>
  plan.outputs []
}

// -----

// expected-error @below {{list of #plan.pages}}
plan.rank 0 states [] attributes {arena_pages = [1]} {
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{gives each node's id a spec as a string}}
  %0 = plan.result {asked = {u = 1}} : memref<f64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{has shares, but its rank has no devices}}
  plan.group tiles 1 flops 0 attributes {shares = #plan.shares<[<tiles 0 to 1 on 0, rows 0 to 1>], remote 0>} {
  ^body:
  }
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  plan.group tiles 1 flops 0 {
    // expected-error @below {{needs rows, tile_rows, and follows for each buffer}}
    plan.launch #plan.extern_kernel<name = "k", entry = "k", signature = [], source = "">() -> () []
        {rows = 1, tile_rows = 1, follows = array<i64: 0>} : () -> ()
  }
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  plan.group tiles 1 flops 0 {
    // expected-error @+2 {{list of #plan.work}}
    plan.launch #plan.extern_kernel<name = "k", entry = "k", signature = [], source = "">() -> () []
        {computes = ["u"]} : () -> ()
  }
  plan.outputs []
}

// -----

// expected-error @below {{invalid_record: 'budget' is missing or of the wrong kind}}
#rank = #plan.rank_checkpoint<{graph_hash = "", budget = "none", fingerprint = ""}>

// -----

// expected-error @below {{invalid_record: 'cause' is missing or of the wrong kind}}
#job = #plan.job_checkpoint<{version = 1, reasons = [{message = ""}]}>

// -----

// expected-error @below {{invalid_record: expected a dictionary of fields}}
#summary = #plan.summary<[]>

// -----

// expected-error @below {{plan.checkpoint: invalid_record: 'version' is missing}}
module attributes {plan.checkpoint = {}} {}

// -----

// expected-error @below {{plan.checkpoint: invalid_record: 'graph_hash' is missing}}
plan.rank 0 states [] attributes {plan.checkpoint = {}} {
  plan.outputs []
}

// -----

// expected-error @below {{plan.summary: the op takes no attribute of this name and type}}
module attributes {plan.summary = 1} {}

// -----

// expected-error @below {{dag.apart_world_size must be an i64 in}}
module attributes {dag.apart_world_size = -1} {}

// -----

// expected-error @below {{plan.rank_checkpoint: the op takes no attribute of this name and type}}
dag.rank 0 of 1 attributes {plan.rank_checkpoint = 1} {
  dag.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{plan.placement: the op takes no attribute of this name and type}}
  %0 = plan.result {plan.placement = "blocked(0)"} : memref<f64>
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  // expected-error @below {{plan.whole_shape: the op takes no attribute of this name and type}}
  %0 = plan.result {plan.whole_shape = array<i64: 4>} : memref<f64>
  plan.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{plan.whole_shape: the array needs two axes for each of its extents}}
  %0 = dag.recv from 0 tag 0 {plan.whole_shape = array<i64: 4>} -> tensor<4xf64>
  dag.outputs []
}

// -----

plan.rank 0 states [] {
  %0 = builtin.unrealized_conversion_cast to none
  // expected-error @below {{needs the result of a plan.message}}
  plan.start %0
  plan.outputs []
}
