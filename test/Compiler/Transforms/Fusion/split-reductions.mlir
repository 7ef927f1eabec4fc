// RUN: dagplan-opt %s --split-input-file --dagplan-split-reductions \
// RUN:   | FileCheck %s --implicit-check-not=dag.map

// CHECK-LABEL: file "long"
// CHECK: %[[BLOCKS:.*]] = dag.map{{.*}} reduce.f64[max]{{.*}} -> tensor<[[COUNT:[0-9]+]]xf64>
// CHECK: dag.map(%[[BLOCKS]]) {{.*}} const.i64[[[COUNT]]]{{.*}} reduce.f64[max]{{.*}} -> tensor<f64>
dag.rank 0 of 1 file "long" {
  %x = dag.input "x" : tensor<10000000xf64>
  %0 = dag.map(%x) <lo = const.i64[0], hi = const.i64[10000000], r = var.i64[0](lo, hi),
                    x = at.f64[0](r), m = reduce.f64[max](r, x) -> m>
      : (tensor<10000000xf64>) -> tensor<f64>
  dag.outputs ["y"] %0 : tensor<f64>
}

// -----

// CHECK-LABEL: file "short"
// CHECK: dag.map{{.*}} -> tensor<f64>
dag.rank 0 of 1 file "short" {
  %x = dag.input "x" : tensor<20xf64>
  %0 = dag.map(%x) <lo = const.i64[0], hi = const.i64[20], r = var.i64[0](lo, hi),
                    x = at.f64[0](r), m = reduce.f64[add](r, x) -> m> : (tensor<20xf64>) -> tensor<f64>
  dag.outputs ["y"] %0 : tensor<f64>
}

// -----

// Threads can share the results as they are.
// CHECK-LABEL: file "many-results"
// CHECK: dag.map{{.*}} -> tensor<100000xf64>
dag.rank 0 of 1 file "many-results" {
  %x = dag.input "x" : tensor<100000x1000xf64>
  %0 = dag.map(%x) <lo = const.i64[0], hi = const.i64[1000], r = var.i64[0](lo, hi), i = index.i64[0],
                    x = at.f64[0](i, r), m = reduce.f64[add](r, x) -> m>
      : (tensor<100000x1000xf64>) -> tensor<100000xf64>
  dag.outputs ["y"] %0 : tensor<100000xf64>
}
