// RUN: dagplan-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{invalid_record: expected a layout}}
#s = #plan.staging<staged>

// -----

// expected-error @+1 {{invalid_record: expected a fill}}
#s = #plan.staging<tile [4, 4]>

// -----

// expected-error @+1 {{invalid_layout: the tile [4] of float32[8, 8] has the wrong number of axes}}
#t = #plan.transfer<id = 0, src = 0, dst = 1, tag = 0, array = memref<8x8xf32>, staging = <tile [4], copy>, message = 0, offset = 0, bytes = 256>

// -----

// expected-error @+1 {{has 60 bytes, and its layout has 96}}
#t = #plan.transfer<id = 0, src = 0, dst = 1, tag = 0, array = memref<5x3xf32>, staging = <tile [4, 1], copy>, message = 0, offset = 0, bytes = 60>

// -----

// expected-error @+1 {{invalid_record: the tag is no string or i64}}
#t = #plan.transfer<id = 0, src = 0, dst = 1, tag = 0.5, array = memref<f32>, staging = <dense, copy>, message = 0, offset = 0, bytes = 4>

// -----

#t = #plan.transfer<id = 0, src = 0, dst = 1, tag = 0, array = memref<f32>, staging = <dense, staged>, message = 0, offset = 0, bytes = 4>
plan.rank 0 states [] {
  %u = plan.arena : memref<f32>
  // expected-error @+1 {{transfer_bounds: transfer 0 is at offset 0, expected 64}}
  %m = plan.message "send" channel 0 [#t, #t](%u, %u) via (%u, %u) : (memref<f32>, memref<f32>) via (memref<f32>, memref<f32>)
  plan.outputs []
}

// -----

#t = #plan.transfer<id = 0, src = 0, dst = 1, tag = 0, array = memref<f32>, staging = <dense, staged>, message = 0, offset = 0, bytes = 4>
plan.rank 0 states [] {
  %u = plan.arena : memref<i32>
  // expected-error @+1 {{invalid_record: transfer 0 is of 'memref<f32>', not 'memref<i32>'}}
  %m = plan.message "send" channel 0 [#t](%u) via (%u) : (memref<i32>) via (memref<i32>)
  plan.outputs []
}

// -----

plan.rank 0 states [] {
  %u = plan.arena : memref<f32>
  // expected-error @+1 {{invalid_record: it needs at least one record}}
  %m = plan.message "send" channel 0 [](%u) via (%u) : (memref<f32>) via (memref<f32>)
  plan.outputs []
}
