// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-convert-from-linalg
// The conversion from linalg refuses what the dag dialect cannot express.

// expected-error @below {{expected a scalar or a static tensor of a graph dtype, found 'tensor<?xf64>'}}
func.func @dynamic(%x: tensor<?xf64>) -> tensor<?xf64> {
  return %x : tensor<?xf64>
}

// -----

func.func @unknown(%x: tensor<4xf64>) -> tensor<4xf64> {
  // expected-error @below {{'math.erfc' op has no form in the dag dialect}}
  %y = math.erfc %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

func.func @horner(%x: tensor<4xf64>, %start: tensor<f64>) -> tensor<f64> {
  // expected-error @below {{a term depends on a running result}}
  %y = linalg.reduce ins(%x : tensor<4xf64>) outs(%start : tensor<f64>) dimensions = [0]
      (%term: f64, %sum: f64) {
    %product = arith.mulf %sum, %term : f64
    %next = arith.addf %sum, %product : f64
    linalg.yield %next : f64
  }
  return %y : tensor<f64>
}

// -----

// expected-error @below {{expected one function to convert, found 2}}
module {
  func.func @a() { return }
  func.func @b() { return }
}

// -----

func.func @rounding(%x: tensor<4xf64>) -> tensor<4xf32> {
  // expected-error @below {{'arith.truncf' op has no form in the dag dialect}}
  %y = arith.truncf %x downward : tensor<4xf64> to tensor<4xf32>
  return %y : tensor<4xf32>
}
