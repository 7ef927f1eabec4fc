// RUN: not dagplan-opt %s --split-input-file --dagplan-match-messages 2>&1 | FileCheck %s

// CHECK: error: world_size is 2, but the graph of rank 0 is not given
dag.rank 1 of 2 {
  dag.outputs []
}

// -----

// CHECK: node 'out': unmatched_transfer: tag 1 from rank 0 to rank 0 has no receive
// CHECK-NEXT: there is a receive of tag "1" from rank 0 to rank 0
dag.rank 0 of 1 {
  %0 = dag.recv from 0 tag "1" -> tensor<f64>
  dag.send %0 to 0 tag 1 : (tensor<f64>) -> () loc("out")
  dag.outputs []
}

// -----

// CHECK: node 'in': unmatched_transfer: tag 1 from rank 0 to rank 0 has no send
dag.rank 0 of 1 {
  %0 = dag.recv from 0 tag 1 -> tensor<f64> loc("in")
  dag.outputs []
}

// -----

// CHECK: unmatched_transfer: tag 1 from rank -1 to rank 0 names a rank outside a world of size 1
dag.rank 0 of 1 {
  %0 = dag.recv from -1 tag 1 -> tensor<f64>
  dag.outputs []
}

// -----

// CHECK: node 'b': unmatched_transfer: {{.*}} is also received by
// CHECK-NEXT: node 'a'
dag.rank 0 of 1 {
  %0 = dag.recv from 0 tag 1 -> tensor<f64> loc("a")
  %1 = dag.recv from 0 tag 1 -> tensor<f64> loc("b")
  dag.outputs []
}

// -----

// CHECK: node 'b': unmatched_transfer: {{.*}} is also sent by
// CHECK-NEXT: node 'a'
dag.rank 0 of 1 {
  %0 = dag.step : tensor<i64>
  %1 = dag.recv from 0 tag 1 -> tensor<i64>
  dag.send %0 to 0 tag 1 : (tensor<i64>) -> () loc("a")
  dag.send %0 to 0 tag 1 : (tensor<i64>) -> () loc("b")
  dag.outputs []
}

// -----

// CHECK: transfer_mismatch: the ends of tag 1 from rank 0 to rank 0 differ
// CHECK-NEXT: node 'out' sends int64[]
// CHECK-NEXT: node 'in' receives float64[]
dag.rank 0 of 1 {
  %0 = dag.step : tensor<i64>
  %1 = dag.recv from 0 tag 1 -> tensor<f64> loc("in")
  dag.send %0 to 0 tag 1 : (tensor<i64>) -> () loc("out")
  dag.outputs []
}

// -----

// The message that only hangs on the cycle is no part of it.
// CHECK: transfer_cycle: {{.*}} a cycle of 2 messages
// CHECK-NEXT: sends tag "a" from rank 0 to rank 1
// CHECK-NEXT: only after {{.*}} receives tag "b" from rank 1 to rank 0
// CHECK-NEXT: node 'reply' (flux.py:9) sends tag "b" from rank 1 to rank 0
// CHECK-NEXT: only after {{.*}} receives tag "a" from rank 0 to rank 1
// CHECK-NOT: bystander
dag.rank 0 of 2 {
  %0 = dag.recv from 1 tag "bystander" -> tensor<f64>
  %1 = dag.recv from 1 tag "b" -> tensor<f64>
  dag.send %1 to 1 tag "a" : (tensor<f64>) -> ()
  dag.outputs []
}
dag.rank 1 of 2 {
  %0 = dag.recv from 0 tag "a" -> tensor<f64>
  dag.send %0 to 0 tag "bystander" : (tensor<f64>) -> ()
  dag.send %0 to 0 tag "b" : (tensor<f64>) -> () loc("reply"(fused<{loc = "flux.py:9"}>[unknown]))
  dag.outputs []
}
