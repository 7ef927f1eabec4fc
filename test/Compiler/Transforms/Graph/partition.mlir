// RUN: dagplan-opt %s --dagplan-partition | FileCheck %s --check-prefixes=CHECK,OVERLAP
// RUN: dagplan-opt %s --dagplan-partition=mode=pytato | FileCheck %s --check-prefixes=CHECK,PYTATO

!v = tensor<8xf64>
#add = #dag.expr<a = operand.f64[0], b = operand.f64[1], s = add.f64(a, b) -> s>

dag.kernel @k entry "k" [#dag.param<in "a" : !v>, #dag.param<out "b" : !v>] source ""

// Two stages of a solver. Each wait has volume work of its own to hide behind.
// CHECK-LABEL: dag.rank 0
// CHECK:        dag.input "u" {dag.part = 0
// CHECK-NEXT:   "face", dag.part = 0
// CHECK-NEXT:   dag.send {{.*}} dag.part = 0
// OVERLAP-NEXT: "volume", dag.part = 1
// OVERLAP-NEXT: dag.recv {{.*}} dag.part = 2
// OVERLAP-NEXT: "stage", dag.part = 2
// OVERLAP-NEXT: dag.send {{.*}} dag.part = 2
// OVERLAP-NEXT: "source", dag.part = 3
// OVERLAP-NEXT: dag.recv {{.*}} dag.part = 4
// OVERLAP-NEXT: "next", dag.part = 4
// OVERLAP-NEXT: dag.outputs {{.*}}dag.part = 4
// PYTATO-NEXT:  dag.recv {{.*}} dag.part = 1
// PYTATO-NEXT:  "volume", dag.part = 1
// PYTATO-NEXT:  "stage", dag.part = 1
// PYTATO-NEXT:  dag.send {{.*}} dag.part = 1
// PYTATO-NEXT:  dag.recv {{.*}} dag.part = 2
// PYTATO-NEXT:  "source", dag.part = 2
// PYTATO-NEXT:  "next", dag.part = 2
dag.rank 0 of 5 {
  %u = dag.input "u" : !v
  %r0 = dag.recv from 1 tag 0 {dag.batch = 0} -> !v
  %r1 = dag.recv from 1 tag 1 {dag.batch = 1} -> !v
  %source = dag.map(%u, %u) #add {dag.label = "source"} : (!v, !v) -> !v
  %volume = dag.map(%u, %u) #add {dag.label = "volume"} : (!v, !v) -> !v
  %face = dag.map(%u, %u) #add {dag.label = "face"} : (!v, !v) -> !v
  dag.send %face to 1 tag 0 {dag.batch = 0} : (!v) -> ()
  %stage = dag.map(%volume, %r0) #add {dag.label = "stage"} : (!v, !v) -> !v
  dag.send %stage to 1 tag 1 {dag.batch = 1} : (!v) -> ()
  %next = dag.map(%source, %r1) #add {dag.label = "next"} : (!v, !v) -> !v
  dag.outputs ["next"] %next : !v
}

// A relay has nothing of its own to do before the first wait, so it borrows half
// of the work that only the output needs.
// CHECK-LABEL: dag.rank 1
// OVERLAP:      "first", dag.part = 0
// OVERLAP-NEXT: dag.recv {{.*}} dag.part = 1
// OVERLAP-NEXT: dag.send {{.*}} dag.part = 1
// OVERLAP-NEXT: "second", dag.part = 2
// OVERLAP-NEXT: dag.recv {{.*}} dag.part = 3
dag.rank 1 of 5 {
  %u = dag.input "u" : !v
  %r0 = dag.recv from 0 tag 0 {dag.batch = 0} -> !v
  dag.send %r0 to 0 tag 1 {dag.batch = 1} : (!v) -> ()
  %r1 = dag.recv from 0 tag 2 {dag.batch = 2} -> !v
  %first = dag.map(%u, %u) #add {dag.label = "first"} : (!v, !v) -> !v
  %second = dag.map(%first, %u) #add {dag.label = "second"} : (!v, !v) -> !v
  dag.outputs ["a", "b"] %second, %r1 : !v, !v
}

// A send need not wait for a receive of a lower batch that it does not read.
// CHECK-LABEL: dag.rank 2
// OVERLAP:      dag.send {{.*}} dag.part = 0
// OVERLAP-NEXT: tag "idle" {{.*}} dag.part = 1
// PYTATO:       tag "idle" {{.*}} dag.part = 0
// PYTATO:       dag.send {{.*}} dag.part = 0
dag.rank 2 of 5 {
  %idle = dag.recv from 0 tag "idle" {dag.batch = 3} -> !v
  %r = dag.recv from 0 tag 0 {dag.batch = 3} -> !v
  dag.send %r to 0 tag 0 {dag.batch = 4} : (!v) -> ()
  dag.outputs []
}

// The results of a kernel stay with it.
// CHECK-LABEL: dag.rank 3
// CHECK-COUNT-2: dag.result {{.*}} {dag.part = 0
dag.rank 3 of 5 {
  %u = dag.input "u" : !v
  %0 = dag.extern @k(%u) : (!v) -> !dag.results
  %sent = dag.result "b" of %0 : !v
  %late = dag.result "b" of %0 : !v
  dag.send %sent to 0 tag 0 {dag.batch = 0} : (!v) -> ()
  %r = dag.recv from 0 tag 0 {dag.batch = 0} -> !v
  dag.outputs ["a", "b"] %late, %r : !v, !v
}

// CHECK-LABEL: dag.rank 4
// CHECK-NEXT: dag.outputs [] {dag.part = 0
dag.rank 4 of 5 {
  dag.outputs []
}
