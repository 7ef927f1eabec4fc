// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-trace-states

// expected-error @below {{invalid_graph: state 'u': axis 1 is no axis of float64[8]}}
dag.rank 0 of 1 states [ {name = "u", input = "u", output = "next", init = "input", contents = "prefix", axis = 1} ] {
  %u = dag.input "u" : tensor<8xf64>
  dag.outputs ["next"] %u : tensor<8xf64>
}

// -----

// expected-error @below {{invalid_graph: the contract of kernel 'k': multiple is 0; expected at least 1}}
dag.kernel @k entry "k" [] source "" {checkpoint = {after = {multiple = 0}}}
