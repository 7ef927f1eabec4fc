// RUN: dagplan-opt %s --dagplan-match-messages | FileCheck %s

!v = tensor<0xf64>

// CHECK-LABEL: dag.rank 1
dag.rank 1 of 3 {
  // CHECK: tag 1 {dag.batch = 0 : i64}
  %a = dag.recv from 0 tag 1 -> !v
  // CHECK: tag "back" {dag.batch = 1 : i64}
  dag.send %a to 0 tag "back" : (!v) -> ()
  // CHECK: tag "1" {dag.batch = 2 : i64}
  %b = dag.recv from 0 tag "1" -> !v
  dag.outputs []
}

// CHECK-LABEL: dag.rank 0
dag.rank 0 of 3 {
  %x = dag.input "x" : !v
  // CHECK: tag "back" {dag.batch = 1 : i64}
  %back = dag.recv from 1 tag "back" -> !v
  // CHECK: tag "1" {dag.batch = 2 : i64}
  %passed = dag.send %back, %x to 1 tag "1" : (!v, !v) -> !v
  // What a send passes on does not wait for its data.
  // CHECK: tag 1 {dag.batch = 0 : i64}
  dag.send %passed to 1 tag 1 : (!v) -> ()
  // CHECK-COUNT-2: tag "self" {dag.batch = 2 : i64}
  dag.send %back to 0 tag "self" : (!v) -> ()
  %self = dag.recv from 0 tag "self" -> !v
  dag.outputs []
}

dag.rank 2 of 3 {
  dag.outputs []
}
