// RUN: dagplan-opt %s --split-input-file --verify-diagnostics --dagplan-check-partition=mode=pytato

dag.rank 0 of 1 {
  // expected-error @below {{the node has no part}}
  dag.outputs []
}

// -----

dag.rank 0 of 1 {
  %0 = dag.step {dag.part = 0} : tensor<i64>
  %1 = dag.step {dag.part = 1} : tensor<i64>
  // expected-error @below {{part 0 is out of order}}
  dag.outputs [] {dag.part = 0}
}

// -----

dag.kernel @k entry "k" [#dag.param<out "b" : tensor<f64>>] source ""
dag.rank 0 of 1 {
  %0 = dag.extern @k() {dag.part = 0} : () -> !dag.results
  // expected-error @below {{in part 1, it cannot read from part 0}}
  %1 = dag.result "b" of %0 {dag.part = 1} : tensor<f64>
  dag.outputs [] {dag.part = 1}
}

// -----

dag.rank 0 of 1 {
  // expected-error @below {{the message has no batch}}
  %0 = dag.recv from 0 tag 0 {dag.part = 0} -> tensor<i64>
  dag.outputs [] {dag.part = 0}
}

// -----

// A part waits before it sends, whatever the order of its ops.
dag.rank 0 of 1 {
  %0 = dag.step {dag.part = 0} : tensor<i64>
  // expected-error @below {{this send of batch 0 follows a wait for batch 0}}
  dag.send %0 to 0 tag 0 {dag.batch = 0, dag.part = 0} : (tensor<i64>) -> ()
  %1 = dag.recv from 0 tag 0 {dag.batch = 0, dag.part = 0} -> tensor<i64>
  dag.outputs [] {dag.part = 0}
}

// -----

// expected-error @below {{part 0 does not hold exactly the receives of one batch}}
dag.rank 0 of 1 {
  %0 = dag.recv from 0 tag 0 {dag.batch = 0, dag.part = 0} -> tensor<i64>
  %1 = dag.recv from 0 tag 1 {dag.batch = 1, dag.part = 0} -> tensor<i64>
  dag.outputs [] {dag.part = 0}
}
