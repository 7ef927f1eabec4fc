// RUN: dagplan-opt %s --split-input-file --verify-diagnostics
// The parser and the verifier refuse each kind of malformed expression.

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{must have one result, of type float64}}
  %0 = dag.map(%x) <n = const.i64[1] -> n> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{must have one result}}
  %0 = dag.map(%x) <x = operand.f64[0] -> x, x> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{reads operand 1, but there are 1}}
  %0 = dag.map(%x) <x = operand.f64[1] -> x> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{but is read as float32}}
  %0 = dag.map(%x) <x = operand.f32[0] -> x> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{does not broadcast to [3, 2]}}
  %0 = dag.map(%x) <x = operand.f64[0] -> x> : (tensor<3xf64>) -> tensor<3x2xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{is read with 0 indices}}
  %0 = dag.map(%x) <x = at.f64[0] -> x> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t1 (add) takes 2 arguments}}
  %0 = dag.map(%x) <x = operand.f64[0], y = add.f64(x) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t0 (index) has an immediate that is out of range}}
  %0 = dag.map(%x) <i = index.i64[1] -> i> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t1 (var) has an immediate that is out of range}}
  %0 = dag.map(%x) <n = const.i64[1], r = var.i64[32](n, n) -> r> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t2 (add) cannot give float64 from (float64, int64)}}
  %0 = dag.map(%x) <x = operand.f64[0], n = const.i64[1], y = add.f64(x, n) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{(add) cannot give bool}}
  %0 = dag.map(%x) <b = const.bool[true], y = add.bool(b, b) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{(div) cannot give int64}}
  %0 = dag.map(%x) <n = const.i64[1], y = div.i64(n, n) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{(lt) cannot give float64}}
  %0 = dag.map(%x) <x = operand.f64[0], y = lt.f64(x, x) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{(select) cannot give}}
  %0 = dag.map(%x) <x = operand.f64[0], y = select.f64(x, x, x) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{(at) cannot give}}
  %0 = dag.map(%x) <x = operand.f64[0], y = at.f64[0](x) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{(reduce) cannot give}}
  %0 = dag.map(%x) <x = operand.f64[0], n = const.i64[1], y = reduce.f64[add](n, x) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{(reduce) cannot give}}
  %0 = dag.map(%x) <x = operand.f64[0], n = const.i64[1], r = var.i64[0](n, n), y = reduce.f64[sub](r, x) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{the variable t1 is used outside its reduction}}
  %0 = dag.map(%x) <n = const.i64[1], r = var.i64[0](n, n), y = at.f64[0](r) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t2 takes a variable from outside}}
  %0 = dag.map(%x) <n = const.i64[1], r = var.i64[1](n, n), q = var.i64[0](n, r) -> q> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t4 takes a variable from outside}}
  %0 = dag.map(%x) <n = const.i64[1], i = index.i64[0], r = var.i64[0](n, n), q = var.i64[0](n, i), y = reduce.i64[add](r, q) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

// expected-error @below {{'y' is not defined before its use}}
#e = #dag.expr<y = neg.f64(y) -> y>

// -----

// expected-error @below {{'n' is defined twice}}
#e = #dag.expr<n = const.i8[1], n = const.i8[1] -> n>

// -----

// expected-error @below {{expected opcode.type, found 'gamma.f64'}}
#e = #dag.expr<y = gamma.f64 -> y>

// -----

// expected-error @below {{unknown opcode 'sum'}}
#e = #dag.expr<y = reduce.f64[sum] -> y>

// -----

// expected-error @below {{out of range for int8}}
#e = #dag.expr<n = const.i8[128] -> n>

// -----

// expected-error @below {{out of range for uint64}}
#d = #dag.data<u64 [-1]>

// -----

// expected-error @below {{pairs of hex digits}}
#d = #dag.data<u8 "0x1">

// -----

// expected-error @below {{unknown dtype f16}}
#d = #dag.data<f16 []>

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t1 (bitcast)}}
  %0 = dag.map(%x) <x = operand.f64[0], n = bitcast.i32(x), y = cast.f64(n) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{t2 (muladd)}}
  %0 = dag.map(%x) <x = operand.f64[0], n = cast.i64(x), m = muladd.i64(n, n, n), y = cast.f64(m) -> y> : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}
