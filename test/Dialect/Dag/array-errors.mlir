// RUN: dagplan-opt %s --split-input-file --verify-diagnostics
// The verifiers refuse ops whose operands, attributes or result types disagree.

dag.rank 0 of 1 {
  // expected-error @below {{static tensor of a graph dtype}}
  %0 = dag.input "x" : tensor<?xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{static tensor of a graph dtype}}
  %0 = dag.input "x" : tensor<3xf16>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{within the limits}}
  %0 = dag.input "x" : tensor<0x4294967296x4294967296xi8>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{the role is 'steam'}}
  %0 = dag.input "x" role "steam" : tensor<f64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{8 bytes of float64 are not the data of float64[3]}}
  %0 = dag.constant <f64 [1.0]> : tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{are not the data of int64[]}}
  %0 = dag.constant <f64 [1.0]> : tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{the byte of a bool is 0 or 1}}
  %0 = dag.constant <bool "0x02"> : tensor<i1>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{the result is int64[], but is declared as int64[1]}}
  %0 = dag.size "n" = 1 : tensor<1xi64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{but is declared as int32[]}}
  %0 = dag.step : tensor<i32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{has no '->'}}
  %0 = dag.einsum "i" %x : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{is for 2 operands, but there are 1}}
  %0 = dag.einsum "i,i->i" %x : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{needs one letter for each axis}}
  %0 = dag.einsum "ij->i" %x : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %m = dag.input "m" : tensor<2x3xf64>
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{'i' has extent 3 in operand 1, but 2 before}}
  %0 = dag.einsum "ij,i->i" %m, %x : (tensor<2x3xf64>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %m = dag.input "m" : tensor<2x3xf64>
  // expected-error @below {{'i' has extent 3 in operand 0, but 2 before}}
  %0 = dag.einsum "ii->i" %m : (tensor<2x3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{is repeated or in no operand}}
  %0 = dag.einsum "i->ii" %x : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{nothing to stack}}
  %0 = dag.stack axis 0 : () -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{axis 2 is out of range for 2 axes}}
  %0 = dag.stack %x axis 2 : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %i = dag.input "i" : tensor<2xi32>
  // expected-error @below {{operand 1 has shape [2], but operand 0 has [3]}}
  %0 = dag.stack %x, %i axis 0 : (tensor<3xf64>, tensor<2xi32>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %k = dag.input "k" : tensor<3xi8>
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{the result is float64[2, 3], but is declared as int8[2, 3]}}
  %0 = dag.stack %k, %x axis 0 : (tensor<3xi8>, tensor<3xf64>) -> tensor<2x3xi8>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{nothing to concatenate}}
  %0 = dag.concatenate axis 0 : () -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{axis -1 is out of range}}
  %0 = dag.concatenate %x axis -1 : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %m = dag.input "m" : tensor<2x3xf64>
  // expected-error @below {{off axis 0}}
  %0 = dag.concatenate %x, %m axis 0 : (tensor<3xf64>, tensor<2x3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{the shift 3 is not reduced}}
  %0 = dag.roll %x by 3 axis 0 : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %m = dag.input "m" : tensor<2x3xf64>
  // expected-error @below {{[0, 0] is not a permutation of 2 axes}}
  %0 = dag.transpose %m [0, 0] : (tensor<2x3xf64>) -> tensor<2x3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %m = dag.input "m" : tensor<2x3xf64>
  // expected-error @below {{cannot reshape [2, 3] to [3]}}
  %0 = dag.reshape %m : (tensor<2x3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %m = dag.input "m" : tensor<2x3xf64>
  // expected-error @below {{1 indices for an array of shape [2, 3]}}
  %0 = dag.index %m [0] : (tensor<2x3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{index -1 is out of range}}
  %0 = dag.index %x [-1] : (tensor<3xf64>) -> tensor<f64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{the slice is out of range}}
  %0 = dag.index %x [from 1 count 3 step 1] : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{the slice is out of range}}
  %0 = dag.index %x [from 0 count 3 step -9223372036854775808] : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %k = dag.input "k" : tensor<3xi8>
  // expected-error @below {{not an integer, a slice or an operand}}
  %0 = dag.index %k ["$0"] : (tensor<3xi8>) -> tensor<3xi8>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{an index array holds integers}}
  %0 = dag.index %x, %x ["$1"] : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %m = dag.input "m" : tensor<2x3xf64>
  %i = dag.input "i" : tensor<2xi32>
  %k = dag.input "k" : tensor<3xi8>
  // expected-error @below {{shapes [2] and [3] do not broadcast}}
  %0 = dag.index %m, %i, %k ["$1", "$2"] : (tensor<2x3xf64>, tensor<2xi32>, tensor<3xi8>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %i = dag.input "i" : tensor<2xi32>
  %x = dag.input "x" : tensor<3xf64>
  %s = dag.input "s" : tensor<i64>
  // expected-error @below {{rows of shape [3] do not fit in [2]}}
  %0 = dag.update %i, %x at %s axis 0 : (tensor<2xi32>, tensor<3xf64>, tensor<i64>) -> tensor<2xi32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %i = dag.input "i" : tensor<2xi32>
  // expected-error @below {{the start must be an integer scalar}}
  %0 = dag.update %x, %x at %i axis 0 : (tensor<3xf64>, tensor<3xf64>, tensor<2xi32>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %i = dag.input "i" : tensor<2xi32>
  // expected-error @below {{an integer column for each}}
  %0 = dag.csr_matmul %x, %i, %i, %x : (tensor<3xf64>, tensor<2xi32>, tensor<2xi32>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %k = dag.input "k" : tensor<3xi8>
  %e = dag.input "e" : tensor<0xi32>
  // expected-error @below {{at least one integer}}
  %0 = dag.csr_matmul %x, %k, %e, %x : (tensor<3xf64>, tensor<3xi8>, tensor<0xi32>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %k = dag.input "k" : tensor<3xi8>
  %i = dag.input "i" : tensor<2xi32>
  %s = dag.input "s" : tensor<i64>
  // expected-error @below {{cannot multiply a scalar}}
  %0 = dag.csr_matmul %x, %k, %i, %s : (tensor<3xf64>, tensor<3xi8>, tensor<2xi32>, tensor<i64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{a check reads bool}}
  dag.check "" %x : tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{has the type of its second operand}}
  %0 = dag.send %x to 0 tag 0 : (tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{dag.materialized must be an array of strings}}
  %0 = dag.step {dag.materialized} : tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{dag.batch must be an i64}}
  %0 = dag.step {dag.batch = -1} : tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{a value of shape [3] does not broadcast to [2]}}
  %0 = dag.assign %x, %x [from 0 count 2 step 1] : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %i = dag.input "i" : tensor<3xi32>
  // expected-error @below {{the index of axis 0 is not an integer or a slice}}
  %0 = dag.assign %x, %i ["$1"] : (tensor<3xf64>, tensor<3xi32>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{the slice is out of range}}
  %0 = dag.assign %x, %x [from 1 count 3 step 1] : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  %i = dag.input "i" : tensor<3xi32>
  // expected-error @below {{combine is 'mul'; expected add or replace}}
  %0 = dag.scatter "mul" %x, %i, %x : (tensor<3xf64>, tensor<3xi32>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{the indices must be a vector of integers}}
  %0 = dag.scatter "add" %x, %x, %x : (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) -> tensor<3xf64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %i = dag.input "i" : tensor<3xi32>
  // expected-error @below {{the result is int64[3], but is declared as int32[3]}}
  %0 = dag.cumsum %i axis 0 : (tensor<3xi32>) -> tensor<3xi32>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<3xf64>
  // expected-error @below {{axis -1 is out of range}}
  %0 = dag.argmin %x axis -1 : (tensor<3xf64>) -> tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<0xf64>
  // expected-error @below {{axis 0 is empty}}
  %0 = dag.argmax %x axis 0 : (tensor<0xf64>) -> tensor<i64>
  dag.outputs []
}
