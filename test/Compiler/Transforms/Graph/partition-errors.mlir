// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-partition=mode=pytato

dag.rank 0 of 1 {
  // expected-error @below {{run dagplan-match-messages first}}
  %0 = dag.recv from 0 tag 0 -> tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %0 = dag.step : tensor<i64>
  // expected-error @below {{a send that passes a value on}}
  %1 = dag.send %0, %0 to 0 tag 0 {dag.batch = 0} : (tensor<i64>, tensor<i64>) -> tensor<i64>
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %0 = dag.recv from 0 tag 0 {dag.batch = 0} -> tensor<i64>
  // expected-error @below {{in part 0, it cannot read from part 1}}
  dag.send %0 to 0 tag 0 {dag.batch = 0} : (tensor<i64>) -> ()
  dag.outputs []
}
