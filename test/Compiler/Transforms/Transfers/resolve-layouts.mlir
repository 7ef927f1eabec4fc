// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-resolve-layouts \
// RUN:   | FileCheck %s --implicit-check-not=dag.layout

// Layouts are given both as attributes and in the form that release 0.1 stored.
!whole = tensor<16x8xf32>
!part = tensor<8x8xf32>
dag.rank 0 of 2 {
  %u = dag.input "u" {dag.layout = {tile = [4, 4]}} : !whole
  %tiles = dag.index %u [from 4 count 8 step 1, from 0 count 8 step 1] : (!whole) -> !part
  %shifted = dag.index %u [from 5 count 8 step 1, from 0 count 8 step 1] : (!whole) -> !part
  // CHECK: tag "tiles" {dag.end_tile = array<i64: 4, 4>}
  dag.send %tiles to 1 tag "tiles" {dag.staging = "auto"} : (!part) -> ()
  // CHECK: tag "shifted" :
  dag.send %shifted to 1 tag "shifted" : (!part) -> ()
  // CHECK: tag "chosen" {dag.staging_tile = array<i64>}
  dag.send %shifted to 1 tag "chosen" {dag.staging = {tile = [4, 8]}} : (!part) -> ()
  // CHECK: tag "back" {dag.end_tile = array<i64: 4, 1>}
  %back = dag.recv from 1 tag "back" {dag.layout = #dag.layout<tile = [4, 1]>} -> !part
  // CHECK: tag "typed" {dag.staging_tile = array<i64: 2, 2>}
  dag.send %shifted to 1 tag "typed" {dag.staging = #dag.staging<layout = <tile = [2, 2]>>} : (!part) -> ()
  // CHECK: tag "dense" {dag.staging_tile = array<i64>}
  dag.send %shifted to 1 tag "dense" {dag.staging = #dag.staging<layout = <>>} : (!part) -> ()
  // CHECK: tag "free" :
  dag.send %shifted to 1 tag "free" {dag.staging = #dag.staging<>} : (!part) -> ()
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @+1 {{invalid_layout: the tile [0] of float32[4] has a size below 1}}
  %u = dag.input "u" {dag.layout = {tile = [0]}} : tensor<4xf32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @+1 {{invalid_layout: expected "dense" or}}
  %u = dag.input "u" {dag.layout = "auto"} : tensor<4xf32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @+1 {{invalid_layout: only a send has a staging}}
  %u = dag.recv from 0 tag 0 {dag.staging = "dense"} -> tensor<4xf32>
  dag.outputs []
}
