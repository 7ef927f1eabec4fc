// RUN: dagplan-opt %s --split-input-file --verify-diagnostics \
// RUN:   --dagplan-pipeline=target=cuda | dagplan-opt --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=plan.tile

!v = tensor<1000xf64>

// Each element has a thread, and the sine stays in a register.
// CHECK: #plan.device_kernel<tiles = 32768, threads = 32, reads = 1, writes = 1
// CHECK-SAME: local_bytes = [], {{.*}} effects = "s"{{.*}} sin.f64{{.*}} cos.f64
// CHECK-LABEL: plan.rank 0
// CHECK-NOT: plan.arena
// CHECK: plan.launch {{.*}} {follows = array<i64: 0, 0>, rows = 1000 : i64, tile_rows = 32 : i64}
dag.rank 0 of 1 {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  %1 = dag.map(%0) <x = operand.f64[0], c = cos.f64(x) -> c> : (!v) -> !v
  dag.outputs ["y"] %1 : !v
}

// -----

!rows = tensor<1000x10xf64>
!matrix = tensor<10x10xf64>

// A product takes its left factor from the registers in which the one before
// left it: three slots of terms by two pairs of sums, and no shared memory.
// CHECK: #plan.device_kernel<tiles = 131072, threads = 32
// CHECK-SAME: warp_bytes = 0
// CHECK-SAME: effects = "mmmmmm"{{.*}} effects = "mmmmmm"
// CHECK-LABEL: plan.rank 0
// CHECK-NOT: plan.arena
// CHECK: plan.launch {{.*}} tile_rows = 8 : i64}
// CHECK-NOT: plan.launch
dag.rank 0 of 1 {
  %x = dag.input "x" : !rows
  %m = dag.input "m" : !matrix
  %0 = dag.einsum "ij,ej->ei" %m, %x : (!matrix, !rows) -> !rows
  %1 = dag.einsum "ij,ej->ei" %m, %0 : (!matrix, !rows) -> !rows
  dag.outputs ["y"] %1 : !rows
}

// -----

!rows = tensor<1000x10xf32>
!matrix = tensor<10x10xf32>

// There is no matrix instruction for float32, so the row goes through shared
// memory.
// CHECK: #plan.device_kernel<{{.*}} local_offsets = [0], warp_bytes = {{[1-9]}}
// CHECK-LABEL: plan.rank 0
// CHECK-NOT: plan.arena
// CHECK: plan.launch
// CHECK-NOT: plan.launch
dag.rank 0 of 1 {
  %x = dag.input "x" : !rows
  %m = dag.input "m" : !matrix
  %0 = dag.einsum "ij,ej->ei" %m, %x : (!matrix, !rows) -> !rows
  %1 = dag.einsum "ij,ej->ei" %m, %0 : (!matrix, !rows) -> !rows
  dag.outputs ["y"] %1 : !rows
}

// -----

// A long sum is cut into blocks twice, and a warp shares each block.
// CHECK: #plan.device_kernel<{{.*}} var.i64[31]
// CHECK-LABEL: plan.rank 0
// CHECK: plan.launch {{.*}} -> memref<8192xf64>
// CHECK: plan.launch {{.*}} -> memref<16xf64>
// CHECK: plan.launch {{.*}} -> memref<f64>
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<4194304xf64>
  %0 = dag.einsum "i->" %x : (tensor<4194304xf64>) -> tensor<f64>
  dag.outputs ["y"] %0 : tensor<f64>
}

// -----

// expected-error @below {{its cuda version needs a block of 1 to 3 extents}}
dag.kernel @k entry "k" [] source "void k() {}"
    {cuda = {source = "", entry = "k", grid = [1], block = [32, 33]}}
dag.rank 0 of 1 {
  dag.outputs []
}
