// RUN: dagplan-opt %s --split-input-file --dagplan-trace-states="budget=64" \
// RUN:   | FileCheck %s --check-prefix=TRACE
// RUN: dagplan-opt %s --split-input-file --dagplan-pipeline > %t
// RUN: dagplan-opt %t --split-input-file --dagplan-verify-plan | FileCheck %s
// RUN: sed 's/offset = 0/offset = 64/' %t | not dagplan-opt --split-input-file --dagplan-verify-plan 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EDITED

// EDITED: layout_mismatch: the checkpoint layout has "offset": 64, but the plan gives "offset": 0

// The probe reaches no state, so it has no vertex.
// TRACE: plan.rank_checkpoint = #plan.rank_checkpoint<{budget = 64
// TRACE-SAME: dependences = [{kind = "state", name = "cache", node = "grown"},
// TRACE-SAME: {feeds = [0], kind = "input", name = "row", node = "grown"}]
// TRACE-SAME: contents = "prefix"
// TRACE-SAME: writers = ["grown"]

// CHECK: module attributes {plan.checkpoint = #plan.job_checkpoint<{layout = {
// CHECK-SAME: at_end = true
// CHECK: plan.rank 0
// CHECK-SAME: inputs = [{declared = "", name = "row", role = "fixed"},
// CHECK-SAME: {declared = "", name = "probe", role = "output_only"}]
// CHECK-SAME: init = "zeros", input = "cache", layout = [], length = 0
dag.rank 0 of 1 states [ {name = "cache", input = "cache", output = "next", init = "zeros", contents = "prefix"} ] {
  %cache = dag.input "cache" : tensor<8x3xf64>
  %row = dag.input "row" : tensor<1x3xf64>
  %probe = dag.input "probe" : tensor<2xf64>
  %step = dag.step : tensor<i64>
  %grown = dag.update %cache, %row at %step axis 0
      : (tensor<8x3xf64>, tensor<1x3xf64>, tensor<i64>) -> tensor<8x3xf64> loc("grown")
  dag.outputs ["next", "seen"] %grown, %probe : tensor<8x3xf64>, tensor<2xf64>
}

// -----

// CHECK: module attributes {plan.checkpoint = #plan.job_checkpoint<{reasons = [
// CHECK-SAME: {cause = "state_undeclared", message = "rank 0: state 'u'
// CHECK-SAME: {cause = "state_never_written"
dag.rank 0 of 1 states [ {name = "u", input = "u", output = "next", init = "input"} ] {
  %u = dag.input "u" : tensor<8xf64>
  dag.outputs ["next"] %u : tensor<8xf64>
}

// -----

// No node reads the numbers of the rows, and the plan still has them as an input.
// CHECK: inputs = [{declared = "", name = "cells", role = "output_only"},
// CHECK-SAME: {declared = "", distribution = {rows = "", same_on_all_ranks = true}, name = "rate", role = "fixed"}]
// CHECK-SAME: distribution = {rows = "cells", same_on_all_ranks = false}
dag.rank 0 of 1 states [ {name = "u", input = "u", output = "next", init = "input", contents = "value", rows = "cells"} ] {
  %u = dag.input "u" : tensor<8xf64>
  %cells = dag.input "cells" : tensor<8xi64>
  %rate = dag.input "rate" {dag.same_on_all_ranks} : tensor<8xf64>
  dag.outputs ["next"] %rate : tensor<8xf64>
}
