# RUN: python3 %s %t
"""Graphs too deep for recursion, or too large for one kernel."""

import resource

from graphs import Builder
from harness import check, whole
from problems.synthetic import chain, diamonds, wide_sum

resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))
check(chain(100_000), tolerance=1e-9)
check(diamonds(2000), tolerance=1e-12)
check(wide_sum(2000), tolerance=1e-12)

# Early values are read late, so they must outlive the kernel that computes them.
for shape, has_product in ((67, 10), True), ((3, 700), False), ((), False):
    builder = Builder()
    values = [builder.input(whole(shape, "int64", seed)) for seed in range(3)]
    for k in range(4000):
        values.append(values[-1] * 3 + values[k * 7 % len(values)])
        if has_product and k % 1000 == 0:
            matrix = builder.constant(whole((10, 10), "int64"))
            values.append(builder.einsum("ij,ej->ei", matrix, values[-1]))
    builder.output(values[-1])
    builder.output(values[300])
    assert check(builder)["kernels"] > 1

builder = Builder()
x = builder.input(whole((9, 5)))
layers = [x + k for k in range(300)]
for axis in range(2):
    builder.output(builder.stack(layers, 2 * axis))
    builder.output(builder.concatenate(layers, axis) * 2)
builder.output(builder.stack(layers)[builder.input([299, 0, -7])])
check(builder)
