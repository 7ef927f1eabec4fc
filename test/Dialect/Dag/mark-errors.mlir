// RUN: dagplan-opt %s --split-input-file --verify-diagnostics

dag.rank 0 of 2 {
  %u = dag.input "u" : tensor<4xf32>
  // expected-error @+1 {{dag.label must be a string}}
  %0 = dag.step {dag.label = 3} : tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 2 {
  %u = dag.input "u" : tensor<4xf32>
  // expected-error @+1 {{invalid_layout: expected "dense" or}}
  %0 = dag.step {dag.layout = #dag.staging<>} : tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 2 {
  %u = dag.input "u" : tensor<4xf32>
  // expected-error @+1 {{invalid_layout: expected "dense" or}}
  dag.send %u to 1 tag 0 {dag.staging = {tile = [1.5]}} : (tensor<4xf32>) -> ()
  dag.outputs []
}

// -----

dag.rank 0 of 2 {
  %u = dag.input "u" : tensor<4xf32>
  // expected-error @+1 {{invalid_layout: only an array has a layout}}
  dag.send %u to 1 tag 0 {dag.layout = #dag.layout<>} : (tensor<4xf32>) -> ()
  dag.outputs []
}

// -----

dag.rank 0 of 2 {
  %u = dag.input "u" : tensor<4xf32>
  // expected-error @+1 {{dag.name belongs in the signature of a function}}
  %0 = dag.step {dag.name = "i"} : tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 2 {
  %u = dag.input "u" : tensor<4xf32>
  // expected-error @+1 {{expected an id and a positive weight for each node}}
  %0 = dag.step : tensor<i64> loc(fused<#dag.shares<nodes = ["a", "b"], weights = [1]>>[unknown])
  dag.outputs []
}

// -----

// expected-error @+1 {{dag.name must be a string}}
func.func private @f(tensor<f32> {dag.name = 1})

// -----

// expected-error @+1 {{dag.step cannot have a value}}
func.func private @f(tensor<i64> {dag.step = 1})

// -----

// expected-error @+1 {{dag.step cannot mark a result}}
func.func private @f() -> (tensor<i64> {dag.step})
