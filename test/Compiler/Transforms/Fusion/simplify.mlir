// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-simplify | FileCheck %s
// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-simplify="fast-math has-fma=false" | FileCheck %s --check-prefix=FAST

!v = tensor<8xf64>

// CHECK-LABEL: file "neutral-terms"
// CHECK-NEXT: %[[X:.*]] = dag.input
// CHECK-NEXT: dag.outputs ["y"] %[[X]]
dag.rank 0 of 1 file "neutral-terms" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], one = const.f64[1.0], zero = const.f64[-0.0],
                    a = mul.f64(one, x), b = add.f64(zero, a) -> b> : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

!v = tensor<8xf64>

// Adding +0 turns -0 into +0.
// CHECK-LABEL: file "positive-zero"
// CHECK: dag.map{{.*}} add.f64
// FAST-LABEL: file "positive-zero"
// FAST-NEXT: %[[X:.*]] = dag.input
// FAST-NEXT: dag.outputs ["y"] %[[X]]
dag.rank 0 of 1 file "positive-zero" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], zero = const.f64[0.0], a = add.f64(zero, x) -> a> : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

// CHECK-LABEL: file "library-function-of-a-constant"
// CHECK-NEXT: dag.constant <f64 [1.0]>
// FAST-LABEL: file "library-function-of-a-constant"
// FAST-NEXT: dag.map{{.*}} exp.f64
dag.rank 0 of 1 file "library-function-of-a-constant" {
  %0 = dag.map() <zero = const.f64[0.0], a = exp.f64(zero) -> a> : () -> tensor<f64>
  dag.outputs ["y"] %0 : tensor<f64>
}

// -----

!v = tensor<8xf64>

// An infinite x gives NaN in both.
// CHECK-LABEL: file "no-finite-math"
// CHECK: dag.map{{.*}} mul.f64
// CHECK: dag.map{{.*}} sub.f64
dag.rank 0 of 1 file "no-finite-math" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], zero = const.f64[0.0], a = mul.f64(x, zero) -> a> : (!v) -> !v
  %1 = dag.map(%x) <x = operand.f64[0], a = sub.f64(x, x) -> a> : (!v) -> !v
  dag.outputs ["a", "b"] %0, %1 : !v, !v
}

// -----

!v = tensor<8xf64>

// CHECK-LABEL: file "equal-and-dead"
// CHECK-NEXT: dag.input
// CHECK-NEXT: %[[SIN:.*]] = dag.map{{.*}} sin.f64
// CHECK-NEXT: dag.outputs ["a", "b"] %[[SIN]], %[[SIN]]
dag.rank 0 of 1 file "equal-and-dead" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], a = sin.f64(x) -> a> : (!v) -> !v
  %1 = dag.map(%x) <x = operand.f64[0], a = sin.f64(x) -> a> : (!v) -> !v
  %dead = dag.map(%0) <x = operand.f64[0], a = cos.f64(x) -> a> : (!v) -> !v
  dag.outputs ["a", "b"] %0, %1 : !v, !v
}

// -----

// CHECK-LABEL: file "constants"
// CHECK-DAG: %[[ROOTS:.*]] = dag.constant <f64 [2.0, 3.0]>
// CHECK-DAG: %[[LARGE:.*]] = dag.map{{.*}} -> tensor<100000x2xf64>
// CHECK: dag.outputs ["small", "large"] %[[ROOTS]], %[[LARGE]]
dag.rank 0 of 1 file "constants" {
  %c = dag.constant <f64 [4.0, 9.0]> : tensor<2xf64>
  %0 = dag.map(%c) <c = operand.f64[0], a = sqrt.f64(c) -> a> : (tensor<2xf64>) -> tensor<2xf64>
  %1 = dag.map(%c) <c = operand.f64[0] -> c> : (tensor<2xf64>) -> tensor<100000x2xf64>
  dag.outputs ["small", "large"] %0, %1 : tensor<2xf64>, tensor<100000x2xf64>
}

// -----

!v = tensor<8xf64>

// (8 i + 3) mod 8 is 3, which is below 5.
// CHECK-LABEL: file "index-ranges"
// CHECK-NEXT: %[[X:.*]] = dag.input
// CHECK-NEXT: dag.outputs ["y"] %[[X]]
dag.rank 0 of 1 file "index-ranges" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <i = index.i64[0], three = const.i64[3], five = const.i64[5], eight = const.i64[8],
                    a = mul.i64(i, eight), b = add.i64(a, three), c = mod.i64(b, eight),
                    low = lt.bool(c, five), x = operand.f64[0], s = sin.f64(x),
                    y = select.f64(low, x, s) -> y> : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}

// -----

// CHECK-LABEL: file "checks"
// CHECK-NOT: "passes"
// CHECK: dag.check "unknown"
dag.rank 0 of 1 file "checks" {
  %known = dag.constant <bool [false, false]> : tensor<2xi1>
  %unknown = dag.input "failed" : tensor<2xi1>
  dag.check "passes" %known : tensor<2xi1>
  dag.check "unknown" %unknown : tensor<2xi1>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %known = dag.constant <bool [false, true]> : tensor<2xi1>
  // expected-error @below {{sure to fail}}
  dag.check "sure to fail" %known : tensor<2xi1>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<8xf64>
  %rows = dag.input "rows" : tensor<2xf64>
  %start = dag.constant <i64 [7]> : tensor<i64>
  // expected-error @below {{2 rows from 7 on are out of range for axis 0, whose extent is 8}}
  %0 = dag.update %x, %rows at %start axis 0 : (tensor<8xf64>, tensor<2xf64>, tensor<i64>) -> tensor<8xf64>
  dag.outputs ["y"] %0 : tensor<8xf64>
}

// -----

!v = tensor<100xf64>

// A whole power is multiplied out, together with its rounding errors.
// CHECK-LABEL: file "sixth power"
// CHECK-NOT: pow.f64
// CHECK: muladd.f64
// CHECK-NOT: pow.f64
// CHECK: dag.outputs
dag.rank 0 of 1 file "sixth power" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], n = const.f64[6.0], p = pow.f64(x, n) -> p> : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}
