# RUN: python3 %s %t
"""Several divisions by one value may share a reciprocal, whose own range is too narrow."""

import numpy as np
from graphs import Builder
from harness import execute, plan

limits, random = np.finfo("float64"), np.random.default_rng(0)
edges = [0, 1, 3, 0.1, np.inf, np.nan, limits.max, limits.max / 3, limits.tiny, 5e-324, 7e-310]
edges += [np.nextafter(x, to) for x in (1, 2.0**500, 2.0**-500) for to in (0, np.inf)]
edges += [-x for x in edges]
pairs = np.reshape(np.meshgrid(edges, edges), (2, -1))
anywhere = np.ldexp(random.uniform(-1, 1, (2, 50_000)), random.integers(-1073, 1025, (2, 50_000)))
ordinary = random.normal(size=(2, 50_000))
multiples = np.array([np.arange(1, 1000) * 49.0, np.full(999, 49.0)])
x, y = np.concatenate([pairs, anywhere, ordinary, multiples], axis=1)

builder = Builder()
divisor = builder.input(y)
for _ in range(5):
    builder.output(builder.input(x) / divisor)
plan(builder)

with np.errstate(all="ignore"):
    expected = x / y
    # Near the subnormals the correction of the quotient underflows.
    is_tiny = np.minimum(np.abs(x), np.abs(expected)) < 2.0**-960
    slack = np.where(is_tiny & np.isfinite(expected), 2 * np.spacing(np.abs(expected)), 0)
    for found in execute().values():
        is_close = (found == expected) | (np.abs(found - expected) <= slack)
        is_right = is_close & (np.signbit(found) == np.signbit(expected))
        wrong = np.flatnonzero(~np.where(np.isnan(expected), np.isnan(found), is_right))
        assert len(wrong) == 0, [(x[k], y[k], found[k], expected[k]) for k in wrong[:5]]
