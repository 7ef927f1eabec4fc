// RUN: dagplan-opt %s | dagplan-opt | FileCheck %s
// RUN: dagplan-opt %s --emit-bytecode | dagplan-opt | FileCheck %s

// CHECK: checkpoint = #dag.contract<[<param = "u", contents = "prefix", page_bytes = 64>]{{ ?}}multiple_after = 4, numerics = "exact">
// CHECK-SAME: cuda = #dag.cuda<source = "", entry = "k", grid = [2], block = [32], checkpoint = <at_end = true, numerics = "exact">>
dag.kernel @k entry "k" [] source "" {
  checkpoint = #dag.contract<[<param = "u", contents = "prefix", page_bytes = 64>] multiple_after = 4, numerics = "exact">,
  cuda = #dag.cuda<source = "", entry = "k", grid = [2], block = [32], checkpoint = <at_end = true, numerics = "exact">>}

// CHECK: #dag.state<name = "s", input = "u", output = "next", zeros = true, contents = <kind = "prefix", length = 2, per_step = 3>>
dag.rank 0 of 1 states [
    #dag.state<name = "s", input = "u", output = "next", zeros = true, contents = <kind = "prefix", length = 2, per_step = 3>>] {
  %u = dag.input "u" : tensor<8xf64>
  dag.outputs ["next"] %u : tensor<8xf64>
}
