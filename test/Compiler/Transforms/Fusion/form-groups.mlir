// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums --dagplan-lower-to-maps \
// RUN:   --dagplan-form-groups | dagplan-opt --split-input-file | FileCheck %s
// RUN: dagplan-opt %s --split-input-file --dagplan-lower-einsums --dagplan-lower-to-maps \
// RUN:   --dagplan-form-groups --dagplan-simplify | FileCheck %s --check-prefix=LATE

// A pass on single nodes dissolves the groups.
// LATE-NOT: dag.group

!rows = tensor<1000x10xf64>

// A row of the product needs only that row of the sine. The roll needs other rows.
// CHECK-LABEL: file "rows"
// CHECK: dag.group {
// CHECK: sin.f64{{.*}} {dag.row_axis = 0 : i64}
// CHECK-NOT: dag.group
// CHECK: reduce.f64{{.*}} {dag.row_axis = 0 : i64}
// CHECK: dag.group {
// CHECK: mod.i64
dag.rank 0 of 1 file "rows" {
  %x = dag.input "x" : !rows
  %m = dag.input "m" : tensor<10x10xf64>
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!rows) -> !rows
  %1 = dag.einsum "ij,ej->ei" %m, %0 : (tensor<10x10xf64>, !rows) -> !rows
  %2 = dag.roll %1 by 1 axis 0 : (!rows) -> !rows
  dag.outputs ["y"] %2 : !rows
}

// -----

!rows = tensor<1000x10xf64>

// CHECK-LABEL: file "elementwise"
// CHECK: dag.group {
// CHECK: sin.f64{{.*}}-> t1> :
// CHECK-NOT: dag.group
// CHECK: cos.f64{{.*}}-> t1> :
dag.rank 0 of 1 file "elementwise" {
  %x = dag.input "x" : !rows
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!rows) -> !rows
  %1 = dag.map(%0) <x = operand.f64[0], c = cos.f64(x) -> c> : (!rows) -> !rows
  dag.outputs ["y"] %1 : !rows
}

// -----

!v = tensor<1000xf64>

// The sine moves down to its reader, behind the barrier, so that it need not be stored.
// CHECK-LABEL: file "beside-its-reader"
// CHECK: dag.group {
// CHECK: reduce.f64
// CHECK: dag.group {
// CHECK: sin.f64
// CHECK-NOT: dag.group
// CHECK: div.f64
dag.rank 0 of 1 file "beside-its-reader" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  %1 = dag.einsum "i->" %x : (!v) -> tensor<f64>
  %2 = dag.map(%0, %1) <a = operand.f64[0], b = operand.f64[1], q = div.f64(a, b) -> q>
      : (!v, tensor<f64>) -> !v
  dag.outputs ["y"] %2 : !v
}

// -----

!v = tensor<1000xf64>

// Both groups need the square, which is cheaper to compute again than to store.
// CHECK-LABEL: file "recomputed"
// CHECK: dag.group {
// CHECK: mul.f64
// CHECK: dag.group {
// CHECK: mul.f64
dag.rank 0 of 1 file "recomputed" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = mul.f64(x, x) -> s> : (!v) -> !v
  %1 = dag.map(%0) <x = operand.f64[0], s = sin.f64(x) -> s> : (!v) -> !v
  %2 = dag.roll %1 by 1 axis 0 : (!v) -> !v
  %3 = dag.map(%0, %2) <a = operand.f64[0], b = operand.f64[1], s = add.f64(a, b) -> s> : (!v, !v) -> !v
  dag.outputs ["y"] %3 : !v
}

// -----

!v = tensor<1000xf64>

// The sum of two stored values moves up beside them, so that only it is stored.
// CHECK-LABEL: file "summed-early"
// CHECK: dag.group {
// CHECK: add.f64
// CHECK: dag.group {
// CHECK: mod.i64
// CHECK-NOT: dag.group
// CHECK: div.f64
dag.rank 0 of 1 file "summed-early" {
  %x = dag.input "x" : !v
  %0 = dag.map(%x) <x = operand.f64[0], s = sin.f64(x), t = tan.f64(s), e = exp.f64(t) -> e> : (!v) -> !v
  %1 = dag.map(%x) <x = operand.f64[0], s = cos.f64(x), t = tan.f64(s), e = exp.f64(t) -> e> : (!v) -> !v
  %2 = dag.map(%0, %1) <a = operand.f64[0], b = operand.f64[1], p = mul.f64(a, b) -> p> : (!v, !v) -> !v
  %3 = dag.roll %2 by 1 axis 0 : (!v) -> !v
  %4 = dag.map(%0, %1) <a = operand.f64[0], b = operand.f64[1], s = add.f64(a, b) -> s> : (!v, !v) -> !v
  %5 = dag.map(%3, %4) <a = operand.f64[0], b = operand.f64[1], q = div.f64(a, b) -> q> : (!v, !v) -> !v
  dag.outputs ["y"] %5 : !v
}
