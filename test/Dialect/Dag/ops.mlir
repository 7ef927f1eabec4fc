// RUN: dagplan-opt %s | dagplan-opt | FileCheck %s
// RUN: dagplan-opt %s --mlir-print-op-generic | dagplan-opt | FileCheck %s

// CHECK: dag.kernel @twice entry "twice" [#dag.param<in "x" : tensor<4xf64>>, #dag.param<out "y" : tensor<f64>>] source "int i;\0A"
dag.kernel @twice entry "twice"
    [#dag.param<in "x" : tensor<4xf64>>, #dag.param<out "y" : tensor<f64>>] source "int i;\n"

// CHECK: dag.function @same ["x"] rank 0 {
dag.function @same ["x"] rank 0 {
  %x = dag.input "x" : tensor<4xf64>
  dag.outputs ["y"] %x : tensor<4xf64>
}

// CHECK-LABEL: dag.rank 0 of 4 file "a.json" states [{init = "zeros", input = "u", name = "s", output = "v"}] {
dag.rank 0 of 4 file "a.json" states [{name = "s", input = "u", output = "v", init = "zeros"}] {
  // CHECK: %[[U:.*]] = dag.input "u" role "fixed" : tensor<4xf64>
  %u = dag.input "u" role "fixed" : tensor<4xf64>
  // CHECK: %[[I:.*]] = dag.constant <u8 [0, 1, 2, 255]> : tensor<4xui8>
  %i = dag.constant <u8 "0x000102FF"> : tensor<4xui8>
  // CHECK: dag.size "n" = -3 : tensor<i64>
  %n = dag.size "n" = -3 : tensor<i64>
  // CHECK: %[[STEP:.*]] = dag.step : tensor<i64>
  %step = dag.step : tensor<i64>
  // CHECK: %[[NAN:.*]] = dag.map(%[[U]]) <t0 = operand.f64[0], t1 = isnan.bool(t0) -> t1> : (tensor<4xf64>) -> tensor<4xi1>
  %nan = dag.map(%u) <u = operand.f64[0], bad = isnan.bool(u) -> bad> : (tensor<4xf64>) -> tensor<4xi1>
  // CHECK: dag.check "not a number" %[[NAN]] : tensor<4xi1>
  dag.check "not a number" %nan : tensor<4xi1>
  // CHECK: %[[M:.*]] = dag.einsum "i,j->ij" %[[U]], %[[I]] :
  %m = dag.einsum "i,j->ij" %u, %i : (tensor<4xf64>, tensor<4xui8>) -> tensor<4x4xf64>
  // CHECK: dag.stack %[[U]], %[[I]] axis 1 :
  %stack = dag.stack %u, %i axis 1 : (tensor<4xf64>, tensor<4xui8>) -> tensor<4x2xf64>
  // CHECK: dag.concatenate %[[U]], %[[U]] axis 0 :
  %joined = dag.concatenate %u, %u axis 0 : (tensor<4xf64>, tensor<4xf64>) -> tensor<8xf64>
  // CHECK: dag.roll %[[U]] by 3 axis 0 :
  %rolled = dag.roll %u by 3 axis 0 : (tensor<4xf64>) -> tensor<4xf64>
  // CHECK: dag.transpose %[[M]] [1, 0] :
  %flipped = dag.transpose %m [1, 0] : (tensor<4x4xf64>) -> tensor<4x4xf64>
  // CHECK: %[[CUBE:.*]] = dag.reshape %[[M]] fortran :
  %cube = dag.reshape %m fortran : (tensor<4x4xf64>) -> tensor<2x4x2xf64>
  // A slice between the integer and the array moves the array's axis first.
  // CHECK: dag.index %[[CUBE]], %[[I]] [1, from 3 count 2 step -2, "$1"] :
  %picked = dag.index %cube, %i [1, from 3 count 2 step -2, "$1"]
      : (tensor<2x4x2xf64>, tensor<4xui8>) -> tensor<4x2xf64>
  // CHECK: dag.update %[[U]], %[[I]] at %[[STEP]] axis 0 :
  %updated = dag.update %u, %i at %step axis 0 : (tensor<4xf64>, tensor<4xui8>, tensor<i64>) -> tensor<4xf64>
  // CHECK: dag.assign %[[M]], %[[STEP]] [1, from 3 count 2 step -2] :
  %assigned = dag.assign %m, %step [1, from 3 count 2 step -2]
      : (tensor<4x4xf64>, tensor<i64>) -> tensor<4x4xf64>
  // CHECK: dag.scatter "replace" %[[U]], %[[I]], %[[U]] :
  %scattered = dag.scatter "replace" %u, %i, %u
      : (tensor<4xf64>, tensor<4xui8>, tensor<4xf64>) -> tensor<4xf64>
  // CHECK: dag.cumsum %[[I]] axis 0 :
  %sums = dag.cumsum %i axis 0 : (tensor<4xui8>) -> tensor<4xui64>
  // CHECK: dag.argmin %[[M]] axis 1 :
  %lowest = dag.argmin %m axis 1 : (tensor<4x4xf64>) -> tensor<4xi64>
  // CHECK: dag.argmax %[[U]] axis 0 :
  %highest = dag.argmax %u axis 0 : (tensor<4xf64>) -> tensor<i64>
  // CHECK: dag.csr_matmul %[[U]], %[[I]], %[[I]], %[[M]] :
  %product = dag.csr_matmul %u, %i, %i, %m
      : (tensor<4xf64>, tensor<4xui8>, tensor<4xui8>, tensor<4x4xf64>) -> tensor<3x4xf64>
  // CHECK: dag.recv from 1 tag -7 -> tensor<complex<f32>>
  %halo = dag.recv from 1 tag -7 -> tensor<complex<f32>>
  // CHECK: dag.send %[[U]] to 1 tag "7" : (tensor<4xf64>) -> ()
  dag.send %u to 1 tag "7" : (tensor<4xf64>) -> ()
  // CHECK: %[[V:.*]] = dag.send %[[I]], %[[U]] to 2 tag 7 :
  %v = dag.send %i, %u to 2 tag 7 : (tensor<4xui8>, tensor<4xf64>) -> tensor<4xf64>
  // CHECK: %[[EXTERN:.*]] = dag.extern @twice(%[[U]]) :
  %extern = dag.extern @twice(%u) : (tensor<4xf64>) -> !dag.results
  // CHECK: dag.result "y" of %[[EXTERN]] : tensor<f64>
  %y = dag.result "y" of %extern : tensor<f64>
  // CHECK: dag.call @same(%[[U]]) :
  %call = dag.call @same(%u) : (tensor<4xf64>) -> !dag.results
  // CHECK: dag.outputs ["v"] %[[V]] : tensor<4xf64>
  dag.outputs ["v"] %v : tensor<4xf64>
}

// CHECK-LABEL: dag.rank 1 of 4 {
dag.rank 1 of 4 {
  // CHECK: <f64 [-0.0, nan, -inf, 0xFFF8000000000001, 5.0e-324, 1.7976931348623157e+308, 0.30000000000000004]>
  %0 = dag.constant <f64 [-0.0, nan, -inf, 0xFFF8000000000001, 4.9e-324, 1.7976931348623157e308, 0.30000000000000004]> : tensor<7xf64>
  // CHECK: <c64 [(0.1, -1.0e-45)]>
  %1 = dag.constant <c64 [(0.1, -1.4e-45)]> : tensor<complex<f32>>
  // A signalling NaN would not survive the way through a double.
  // CHECK: <f32 "0x0100807F">
  %2 = dag.constant <f32 "0x0100807F"> : tensor<f32>
  // CHECK: <i64 [-9223372036854775808, 9223372036854775807]>
  %3 = dag.constant <i64 [-9223372036854775808, 9223372036854775807]> : tensor<2xi64>
  // CHECK: <u64 [18446744073709551615]>
  %4 = dag.constant <u64 [18446744073709551615]> : tensor<ui64>
  // CHECK: <bool [true, false]>
  %5 = dag.constant <bool [true, false]> : tensor<2xi1>
  // CHECK: <i8 "0x{{(00)+}}07">
  %6 = dag.constant <i8 [0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,7]> : tensor<33xi8>
  // CHECK: #dag.expr<t0 = const.i64[2], t1 = var.i64[0](t0, t0), t2 = reduce.i64[max](t1, t1) -> t2, t0>
  dag.outputs [] {several = #dag.expr<n = const.i64[2], r = var.i64[0](n, n), m = reduce.i64[max](r, r) -> m, n>}
}
