// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-to-linalg
// The conversion to linalg refuses what MLIR's dialects cannot express.

dag.rank 0 of 2 {
  // expected-error @below {{'dag.recv' op has no form in linalg}}
  %x = dag.recv from 1 tag "u" -> tensor<4xf64>
  dag.outputs ["y"] %x : tensor<4xf64>
}

// -----

!z = tensor<4xcomplex<f64>>
dag.rank 0 of 1 {
  %x = dag.input "x" : !z
  // expected-error @below {{MLIR's complex dialect has no op for asin}}
  %y = dag.map(%x) <x = operand.c128[0], y = asin.c128(x) -> y> : (!z) -> !z
  dag.outputs ["y"] %y : !z
}
