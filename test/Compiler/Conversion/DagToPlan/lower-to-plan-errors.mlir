// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-lower-to-plan
// RUN: not dagplan-opt %s --split-input-file --dagplan-lower-to-plan=vector-bytes=24 2>&1 | FileCheck %s

// CHECK: vector-bytes must be 16, 32 or 64
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<8xf64>
  // expected-error @below {{cannot be lowered before dagplan-lower-to-maps}}
  %0 = dag.roll %x by 1 axis 0 : (tensor<8xf64>) -> tensor<8xf64>
  dag.outputs ["y"] %0 : tensor<8xf64>
}

// -----

!a = tensor<8x8xf64>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  // expected-error @below {{cannot be lowered before}}
  %y = dag.send %x, %x to 0 tag 1 : (!a, !a) -> !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  // expected-error @below {{only a map can be in a group}}
  %y = dag.input "y" {dag.row_axis = 0} : !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  %0 = dag.map(%x) #sin {dag.group = 1} : (!a) -> !a
  // expected-error @below {{the groups in rising order}}
  %y = dag.map(%0) #sin {dag.group = 0} : (!a) -> !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  %0 = dag.map(%x) #sin {dag.group = 0} : (!a) -> !a
  %1 = dag.input "z" : !a
  // expected-error @below {{must be adjacent}}
  %y = dag.map(%1) #sin {dag.group = 0} : (!a) -> !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  // expected-error @below {{cannot be tiled by rows along axis 2}}
  %y = dag.map(%x) #sin {dag.group = 0, dag.row_axis = 2} : (!a) -> !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>
#sum = #dag.expr<z = const.i64[0], i = index.i64[0], k = var.i64[0](z, i), a = at.f64[0](i, k),
                 r = reduce.f64[add](k, a) -> r>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  // expected-error @below {{cannot be tiled by rows along axis 0}}
  %y = dag.map(%x) #sum {dag.group = 0, dag.row_axis = 0} : (!a) -> !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  %0 = dag.map(%x) #sin {dag.group = 0, dag.row_axis = 0} : (!a) -> !a
  // expected-error @below {{tiled unlike the first map}}
  %y = dag.map(%0) #sin {dag.group = 0} : (!a) -> !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>
#turn = #dag.expr<i = index.i64[0], j = index.i64[1], a = at.f64[0](j, i) -> a>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  %0 = dag.map(%x) #sin {dag.group = 0} : (!a) -> !a
  // expected-error @below {{reads other tiles}}
  %y = dag.map(%0) #turn {dag.group = 0} : (!a) -> !a
  dag.outputs ["y"] %y : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  %0 = dag.map(%x) #sin {dag.group = 0, dag.row_axis = 0} : (!a) -> !a
  // expected-error @below {{reads other tiles}}
  %y = dag.map(%0) #sin {dag.group = 0, dag.row_axis = 1} : (!a) -> !a
  dag.outputs ["y"] %y : !a
}
