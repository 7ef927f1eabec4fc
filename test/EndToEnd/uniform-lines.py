# RUN: python3 %s %t
"""Equal terms give equal sums at the edges of a line and in its middle."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import execute, plan

TERMS = 40
random = np.random.default_rng(0)

for cpu in CPUS:
    builder, expected = Builder(), {}
    for length in 300, 1000:
        for shift in 1, -1, 3:
            weights, column = random.normal(size=(2, TERMS))
            layers = builder.input(np.repeat(column[:, None], length, 1)).roll(shift, 1)
            name = builder.output(builder.einsum("k,ki->i", builder.input(weights), layers))
            expected[name] = weights @ column
    plan(builder, "--cpu", cpu)
    for name, sums in execute().items():
        assert (sums == sums[0]).all(), (cpu, name)
        np.testing.assert_allclose(sums[0], expected[name], rtol=0, atol=1e-13)
