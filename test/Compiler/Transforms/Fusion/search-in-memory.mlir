// RUN: dagplan-opt %s --dagplan-lower-to-maps=fast-math | FileCheck %s
// RUN: dagplan-opt %s --dagplan-lower-to-maps | FileCheck %s --check-prefix=EXACT
// An argmin reads its operand twice, so with fast math that is computed only once.

// CHECK: dag.map{{.*}} mul.f64{{.*}}dag.materialized = ["searched for an extremum"]
// EXACT-NOT: dag.materialized
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<9xf64>
  %y = dag.map(%x) <x = operand.f64[0], y = mul.f64(x, x) -> y> : (tensor<9xf64>) -> tensor<9xf64>
  %i = dag.argmin %y axis 0 : (tensor<9xf64>) -> tensor<i64>
  dag.outputs ["i"] %i : tensor<i64>
}
