// RUN: dagplan-opt %s --split-input-file --verify-diagnostics

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 {
  %x = dag.input "x" : !a
  // expected-error @below {{must have dag.grouped}}
  dag.group {
    %y = dag.map(%x) #sin : (!a) -> !a
    dag.yield
  }
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  // expected-error @below {{must start with a map}}
  dag.group {
    dag.yield
  }
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  // expected-error @below {{yielding the types of its results}}
  dag.group {
    %y = dag.map(%x) #sin : (!a) -> !a
    dag.yield %y : !a
  }
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  %r = dag.group {
    %y = dag.map(%x) #sin : (!a) -> !a
    // expected-error @below {{only its own maps}}
    dag.yield %x : !a
  } : !a
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  dag.group {
    %y = dag.map(%x) #sin : (!a) -> !a
    // expected-error @below {{only a map can be in a group}}
    %z = dag.input "z" : !a
    dag.yield
  }
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  // expected-error @below {{only a map can have dag.row_axis}}
  %z = dag.input "z" {dag.row_axis = 0} : !a
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  // expected-error @below {{dag.stored cannot have a value}}
  %z = dag.input "z" {dag.stored = false} : !a
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  // expected-error @below {{dag.end_tile must be an array<i64>}}
  %z = dag.input "z" {dag.end_tile = [2]} : !a
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  // expected-error @below {{an array of #dag.inlined}}
  %z = dag.input "z" {dag.inlined = [2]} : !a
  dag.outputs []
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  %r = dag.group {
    // expected-error @below {{cannot be tiled by rows along axis 2}}
    %y = dag.map(%x) #sin {dag.row_axis = 2} : (!a) -> !a
    dag.yield %y : !a
  } : !a
  dag.outputs ["y"] %r : !a
}

// -----

!a = tensor<8x8xf64>
#sum = #dag.expr<z = const.i64[0], i = index.i64[0], k = var.i64[0](z, i), a = at.f64[0](i, k),
                 r = reduce.f64[add](k, a) -> r>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  %r = dag.group {
    // expected-error @below {{cannot be tiled by rows along axis 0}}
    %y = dag.map(%x) #sum {dag.row_axis = 0} : (!a) -> !a
    dag.yield %y : !a
  } : !a
  dag.outputs ["y"] %r : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  %r = dag.group {
    %0 = dag.map(%x) #sin {dag.row_axis = 0} : (!a) -> !a
    // expected-error @below {{tiled unlike the first map}}
    %y = dag.map(%0) #sin : (!a) -> !a
    dag.yield %y : !a
  } : !a
  dag.outputs ["y"] %r : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>
#turn = #dag.expr<i = index.i64[0], j = index.i64[1], a = at.f64[0](j, i) -> a>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  %r = dag.group {
    %0 = dag.map(%x) #sin : (!a) -> !a
    // expected-error @below {{reads other tiles}}
    %y = dag.map(%0) #turn : (!a) -> !a
    dag.yield %y : !a
  } : !a
  dag.outputs ["y"] %r : !a
}

// -----

!a = tensor<8x8xf64>
#sin = #dag.expr<a = operand.f64[0], s = sin.f64(a) -> s>

dag.rank 0 of 1 attributes {dag.grouped} {
  %x = dag.input "x" : !a
  %r = dag.group {
    %0 = dag.map(%x) #sin {dag.row_axis = 0} : (!a) -> !a
    // expected-error @below {{reads other tiles}}
    %y = dag.map(%0) #sin {dag.row_axis = 1} : (!a) -> !a
    dag.yield %y : !a
  } : !a
  dag.outputs ["y"] %r : !a
}
