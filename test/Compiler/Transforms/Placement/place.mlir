// RUN: dagplan-opt %s --split-input-file --verify-diagnostics \
// RUN:   --dagplan-pipeline='target=cuda devices=2 page-bytes=1024' --dagplan-verify-plan \
// RUN:   | dagplan-opt --split-input-file --dagplan-verify-plan | FileCheck %s

!v = tensor<1024xf64>

// Rows and pages split at the same place, so nothing is remote.
// CHECK-LABEL: plan.rank 0
// CHECK-SAME: devices = #plan.devices<[2], page_bytes 1024>
// CHECK-COUNT-2: #plan.placement<"blocked(0)" over [2], [<0 + 4 on 0>, <4 + 4 on 1>], local 8192>
// CHECK: #plan.shares<[<tiles 0 to 16 on 0, rows 0 to 512>, <tiles 16 to 32 on 1, rows 512 to 1024>], remote 0>
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

!v = tensor<1024xf64>

// The node that asks is stored, and its neighbours and their rows follow it.
// CHECK-LABEL: plan.rank 0
// CHECK-COUNT-3: #plan.placement<"block_cyclic(0,256)" over [2], [<0 + 2 on 0>, <2 + 2 on 1>, <4 + 2 on 0>, <6 + 2 on 1>]
// CHECK: <tiles 16 to 24 on 0, rows 512 to 768>, <tiles 24 to 32 on 1, rows 768 to 1024>], remote 0>
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s>
      {dag.placement = "block_cyclic(0,256)"} : (!v) -> !v
  %1 = dag.map(%0) <x = operand.f64[0], c = cos.f64(x) -> c> : (!v) -> !v
  dag.outputs ["y"] %1 : !v
}

// -----

!v = tensor<1024xf64>

// A copy with another spec is kept. Half of one array is then remote.
// CHECK-LABEL: plan.rank 0
// CHECK-DAG: plan.input "x" {placement = #plan.placement<"blocked(0)"
// CHECK-DAG: plan.result {placement = #plan.placement<"block_cyclic(0,128)"
// CHECK: remote 4096>
dag.rank 0 of 1 {
  %x = dag.input "x" {dag.placement = "blocked(0)"} : !v
  %0 = dag.map(%x) <x = operand.f64[0] -> x> {dag.placement = "block_cyclic(0,128)"} : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

!v = tensor<1024xf64>

// A reversal reads the other device's half, whatever the axis suggests.
// CHECK-LABEL: plan.rank 0
// CHECK: remote 8192>
dag.rank 0 of 1 {
  %x = dag.input "x" {dag.placement = "blocked(0)"} : !v
  %0 = dag.index %x [from 1023 count 1024 step -1] {dag.placement = "blocked(0)"} : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

!stack = tensor<3x512x8xf64>
!matrix = tensor<8x8xf64>

// The rows are the middle axis. The matrix is below a page, so it has one owner,
// and the other device reads it once.
// CHECK-LABEL: plan.rank 0
// CHECK-DAG: plan.input "x" {placement = #plan.placement<"whole,blocked(0),whole"
// CHECK-DAG: plan.input "m" {placement = #plan.placement<"" over [2], [<0 + 1 on 0>], local 512>
// CHECK: remote 512>
dag.rank 0 of 1 {
  %x = dag.input "x" : !stack
  %m = dag.input "m" {dag.placement = "blocked(0),whole"} : !matrix
  %0 = dag.einsum "ij,kej->kei" %m, %x : (!matrix, !stack) -> !stack
  dag.outputs ["y"] %0 : !stack
}
