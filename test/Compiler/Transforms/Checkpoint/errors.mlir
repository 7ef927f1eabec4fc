// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-trace-states

// expected-error @below {{invalid_graph: state 'u': axis 1 is no axis of float64[8]}}
dag.rank 0 of 1 states [ {name = "u", input = "u", output = "next", init = "input", contents = "prefix", axis = 1} ] {
  %u = dag.input "u" : tensor<8xf64>
  dag.outputs ["next"] %u : tensor<8xf64>
}

// -----

// expected-error @below {{invalid_graph: the contract of kernel 'k': multiple is 0; expected at least 1}}
dag.kernel @k entry "k" [] source "" {checkpoint = {after = {multiple = 0}}}

// -----

// expected-error @below {{invalid_graph: state 'u': it has global rows, so it cannot grow along axis 0}}
dag.rank 0 of 1 states [ {name = "u", input = "u", output = "next", init = "input", contents = "prefix", rows = "cells"} ] {
  %u = dag.input "u" : tensor<8xf64>
  dag.outputs ["next"] %u : tensor<8xf64>
}

// -----

// expected-error @below {{rows and same_on_all_ranks belong to the state, and not to its input}}
dag.rank 0 of 1 states [ {name = "u", input = "u", output = "next", init = "input", contents = "value"} ] {
  %u = dag.input "u" {dag.rows = "cells"} : tensor<8xf64>
  dag.outputs ["next"] %u : tensor<8xf64>
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{only an input of a rank can have dag.same_on_all_ranks}}
  %step = dag.step {dag.same_on_all_ranks} : tensor<i64>
  dag.outputs ["step"] %step : tensor<i64>
}
