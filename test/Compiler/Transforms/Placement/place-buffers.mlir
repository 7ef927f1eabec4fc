// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --pass-pipeline=\
// RUN:'builtin.module(plan.rank(dagplan-place{devices=2 page-bytes=1024},dagplan-allocate),dagplan-verify-plan)' \
// RUN:   | FileCheck %s --implicit-check-not=asked

!b = memref<512xf64>
!small = memref<256xf64>

// The temporaries are live one after the other. The third has its pages on the same devices as the first, and
// the last fits across their boundary, but the second needs pages of its own.
// CHECK-LABEL: plan.rank 0
// CHECK-SAME: arena_bytes = 8192
// CHECK-SAME: arena_pages = [#plan.pages<0 + 1 on 0>, #plan.pages<1 + 1 on 1>, #plan.pages<2 + 1 on 0>,
// CHECK-SAME: #plan.pages<3 + 1 on 1>, #plan.pages<4 + 2 on 0>, #plan.pages<6 + 2 on 1>]
// CHECK: plan.arena at 4096
// CHECK: plan.arena at 0
// CHECK: plan.arena at 4096
// CHECK: plan.arena at 0
plan.rank 0 states [] {
  %x = plan.input "x" {asked = {x = "blocked(0)"}} : !b
  %y = plan.input "y" : !small
  %a = plan.arena : !b
  %b = plan.arena {asked = {b = "block_cyclic(0,128)"}} : !b
  %c = plan.arena : !b
  %d = plan.arena {asked = {d = "blocked(0)"}} : !small
  plan.copy %x to %a : !b
  plan.copy %x to %b : !b
  plan.copy %x to %c : !b
  plan.copy %y to %d : !small
  plan.outputs []
}

// -----

!b = memref<512xf64>

// A tiled buffer is placed as its grid of tiles, and a state's output as its input.
// CHECK-LABEL: plan.rank 0
// CHECK: plan.arena tile {{.*}}<"whole,block_cyclic(0,2),whole,whole" over [2], [<0 + 1 on 0>, <1 + 1 on 1>, <2 + 1 on 0>, <3 + 1 on 1>], local 4096>
// CHECK: plan.input "u" {{.*}}<"cyclic(0)" over [2], [<0 + 4 on 0>], local 2048>
plan.rank 0 states [#dag.state<name = "u", input = "u", output = "next">] {
  %t = plan.arena tile [8, 8] {asked = {t = "whole,block_cyclic(0,16)"}} : memref<15x31xf64>
  %u = plan.input "u" : !b
  %next = plan.result {asked = {next = "cyclic(0)"}} : !b
  %other = plan.input "other" {asked = {other = "blocked(0)"}} : !b
  plan.copy %other to %next : !b
  plan.outputs ["next"] %next : !b
}
