// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-inline-calls=max-ops=20 \
// RUN:   | FileCheck %s --implicit-check-not=dag.call --implicit-check-not=dag.function

!v = tensor<4xf64>

dag.function @outer ["p", "unread"] rank 0 {
  %p = dag.input "p" : !v
  %0 = dag.call @inner(%p) : (!v) -> !dag.results
  %1 = dag.result "y" of %0 : !v
  dag.outputs ["same", "rolled"] %p, %1 : !v, !v
}
dag.function @inner ["q"] rank 0 {
  %q = dag.input "q" : !v
  %0 = dag.roll %q by 1 axis 0 {dag.materialized = ["function output"]} : (!v) -> !v
  dag.outputs ["y"] %0 : !v
}

// CHECK-LABEL: dag.rank 0
// CHECK-NEXT: %[[X:.*]] = dag.input "x"
// CHECK-NEXT: %[[WIDE:.*]] = dag.map(%[[X]]) <t0 = operand.f32[0], t1 = cast.f64(t0) -> t1>
// CHECK-NEXT: %[[ONCE:.*]] = dag.roll %[[WIDE]] {{.*}} {dag.materialized = ["function output", "call result"], dag.stored}
// CHECK-NEXT: %[[TWICE:.*]] = dag.roll %[[ONCE]] {{.*}} {dag.materialized = ["function output"]}
// CHECK-NEXT: dag.outputs ["a", "b"] %[[WIDE]], %[[TWICE]]
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<4xf32>
  %0 = dag.call @outer(%x, %x) : (tensor<4xf32>, tensor<4xf32>) -> !dag.results
  %same = dag.result "same" of %0 : !v
  %once = dag.result "rolled" of %0 {dag.materialized = ["call result"], dag.stored} : !v
  %1 = dag.call @inner(%once) : (!v) -> !dag.results
  %twice = dag.result "y" of %1 : !v
  dag.outputs ["a", "b"] %same, %twice : !v, !v
}

// -----

dag.kernel @k entry "k" [#dag.param<scalar "a" : tensor<f64>>, #dag.param<in "b" : tensor<i8>>] source ""

// CHECK-LABEL: dag.rank 0
// CHECK-NEXT: %[[X:.*]] = dag.input "x"
// CHECK-NEXT: %[[WIDE:.*]] = dag.map(%[[X]]) {{.*}} {dag.materialized = ["kernel operand"]}
// CHECK-NEXT: dag.extern @k(%[[WIDE]], %[[X]])
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<i8>
  %again = dag.input "x" : tensor<i8>
  %0 = dag.extern @k(%x, %again) : (tensor<i8>, tensor<i8>) -> !dag.results
  dag.outputs []
}

// -----

// expected-error @below {{the function 'f' calls itself}}
dag.function @f [] rank 0 {
  %0 = dag.call @g() : () -> !dag.results
  dag.outputs []
}
dag.function @g [] rank 0 {
  %0 = dag.call @f() : () -> !dag.results
  dag.outputs []
}

// -----

dag.function @leaf [] rank 0 {
  dag.outputs []
}
dag.function @two [] rank 0 {
  %0 = dag.call @leaf() : () -> !dag.results
  %1 = dag.call @leaf() : () -> !dag.results
  dag.outputs []
}
dag.function @four [] rank 0 {
  %0 = dag.call @two() : () -> !dag.results
  %1 = dag.call @two() : () -> !dag.results
  dag.outputs []
}
// expected-error @below {{its calls expand to more than 20 nodes}}
dag.rank 0 of 1 {
  %0 = dag.call @four() : () -> !dag.results
  %1 = dag.call @four() : () -> !dag.results
  dag.outputs []
}
