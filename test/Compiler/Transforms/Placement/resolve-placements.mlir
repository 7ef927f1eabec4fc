// RUN: dagplan-opt %s --split-input-file --verify-diagnostics \
// RUN:   --dagplan-resolve-placements=devices=2,2 | FileCheck %s

!m = tensor<16x8xf32>
// CHECK-LABEL: dag.rank 0
dag.rank 0 of 1 {
  // CHECK-NEXT: "u" {dag.placement = "blocked(0),cyclic(1)", dag.stored}
  %u = dag.input "u" {dag.placement = "blocked(0), cyclic(1)"} : !m
  // A spec over the tiles becomes one over the array.
  // CHECK-NEXT: dag.placement = "block_cyclic(1,8),block_cyclic(0,2)"
  %v = dag.input "v" {dag.layout = {tile = [4, 2]},
                      dag.placement = "block_cyclic(1,2),cyclic(0),whole,whole"} : !m
  // CHECK-NEXT: "scalar" :
  %s = dag.input "scalar" {dag.placement = ""} : tensor<f32>
  // CHECK-NEXT: "empty" {dag.placement
  %e = dag.input "empty" {dag.placement = "blocked(0),blocked(1)"} : tensor<0x8xf32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @+1 {{placement: grid axis unused: nothing is split over axis 1}}
  %u = dag.input "u" {dag.placement = "blocked(0),whole"} : tensor<4x4xf32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @+1 {{placement: spec length differs from rank}}
  %u = dag.input "u" {dag.placement = "blocked(0)"} : tensor<f32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @+1 {{dag.placement must be a string}}
  %u = dag.input "u" {dag.placement = ["blocked", 0]} : tensor<4xf32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @+1 {{placement: a tile has one owner}}
  %u = dag.input "u" {dag.layout = {tile = [2]}, dag.placement = "blocked(0),blocked(1)"} : tensor<4xf32>
  dag.outputs []
}

// -----

dag.rank 0 of 2 {
  %u = dag.input "u" : tensor<4xf32>
  // expected-error @+1 {{placement: only an array has one}}
  dag.send %u to 1 tag 0 {dag.placement = "whole"} : (tensor<4xf32>) -> ()
  dag.outputs []
}
