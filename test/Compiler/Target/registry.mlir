// The options choose a target, whose machine shapes the kernels. A name that no
// target knows is refused.

// RUN: dagplan-opt %s --dagplan-pipeline=cpu=x86-64 | FileCheck %s -DLANES=2
// RUN: dagplan-opt %s --dagplan-pipeline=cpu=znver3 | FileCheck %s -DLANES=4
// RUN: dagplan-opt %s --dagplan-pipeline=cpu=x86-64-v4 | FileCheck %s -DLANES=8
// RUN: dagplan-opt %s --dagplan-pipeline=cpu=neoverse-v2 | FileCheck %s -DLANES=2
// RUN: not dagplan-opt %s --dagplan-pipeline=cpu=neoverse-w2 2>&1 | FileCheck %s --check-prefix=ARM
// RUN: not dagplan-opt %s --dagplan-pipeline=cpu=znverr3 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not dagplan-opt %s --dagplan-pipeline="target=cuda gpu-arch=sm_70" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GPU

// CHECK: lanes = [[LANES]],
// CPU: unknown processor 'znverr3'
// ARM: unknown processor 'neoverse-w2'{{.*}}did you mean 'neoverse-{{.}}2'
// GPU: unknown GPU architecture 'sm_70'; expected sm_75 or a later one
dag.rank 0 of 1 {
  %x = dag.input "x" : tensor<24xf64>
  %0 = dag.roll %x by 1 axis 0 : (tensor<24xf64>) -> tensor<24xf64>
  dag.outputs ["y"] %0 : tensor<24xf64>
}
