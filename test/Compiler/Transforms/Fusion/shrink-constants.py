# RUN: python3 %s | dagplan-opt --dagplan-shrink-constants | FileCheck %s
"""Writes large constants, each added to an input, of which some repeat along an axis."""

import numpy as np

signed_zero = np.zeros((100, 64))
signed_zero[99, 63] = -0.0
CONSTANTS = [
    # CHECK: dag.constant {{.*}} : tensor<1x64xf64>
    np.broadcast_to(np.arange(64.0), (100, 64)),
    # CHECK: dag.constant {{.*}} : tensor<1x50x1xf64>
    np.broadcast_to(np.arange(50.0)[:, None], (3, 50, 64)),
    # CHECK: dag.constant <f64 [7.0]> : tensor<1x1xf64>
    np.full((2000, 3), 7.0),
    # CHECK: dag.constant {{.*}} : tensor<2000x3xf64>
    np.broadcast_to(np.arange(3.0), (2000, 3)),
    # CHECK: dag.constant {{.*}} : tensor<100x64xf64>
    signed_zero,
]

ADD = "<a = operand.f64[0], b = operand.f64[1], s = add.f64(a, b) -> s>"
kinds = [f"tensor<{'x'.join(map(str, value.shape))}xf64>" for value in CONSTANTS]
print("dag.rank 0 of 1 {")
for k, (value, kind) in enumerate(zip(CONSTANTS, kinds, strict=True)):
    print(f'%x{k} = dag.input "x{k}" : {kind}')
    print(f'%c{k} = dag.constant <f64 "0x{value.tobytes().hex()}"> : {kind}')
    print(f"%y{k} = dag.map(%x{k}, %c{k}) {ADD} : ({kind}, {kind}) -> {kind}")
names = ", ".join(f'"y{k}"' for k in range(len(kinds)))
values = ", ".join(f"%y{k}" for k in range(len(kinds)))
print(f"dag.outputs [{names}] {values} : {', '.join(kinds)}")
print("}")
