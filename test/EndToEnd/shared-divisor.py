# RUN: python3 %s %t
"""Divisions by one value that share a reciprocal give the very bits of a division."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import execute, plan, same_bits

limits, random = np.finfo("float64"), np.random.default_rng(0)
edges = [0, 1, 3, 0.1, np.inf, np.nan, limits.max, limits.max / 3, limits.tiny, 5e-324, 7e-310]
edges += [np.nextafter(x, to) for x in (1, 2.0**400, 2.0**-400) for to in (0, np.inf)]
edges += [-x for x in edges]
pairs = np.reshape(np.meshgrid(edges, edges), (2, -1))
anywhere = np.ldexp(random.uniform(-1, 1, (2, 50_000)), random.integers(-1073, 1025, (2, 50_000)))
ordinary = random.normal(size=(2, 50_000))
multiples = np.array([np.arange(1, 1000) * 49.0, np.full(999, 49.0)])
# Quotients of whole numbers come nearest to the middle between two floats.
divisors = [int(n) | 1 for n in random.integers(2**52, 2**53, 5000)]
near_ties = [(sign * pow(2, -54, n) % n, n) for n in divisors for sign in (1, -1)]
near_ties = np.transpose(near_ties).astype("float64")
x, y = np.concatenate([pairs, anywhere, ordinary, multiples, near_ties], axis=1)

builder = Builder()
divisor = builder.input(y)
for _ in range(5):
    builder.output(builder.input(x) / divisor)
plan(builder, "--cpu", CPUS[-1])

with np.errstate(all="ignore"):
    expected = x / y
for found in execute().values():
    wrong = np.flatnonzero(~same_bits(found, expected))
    assert len(wrong) == 0, [(x[k], y[k], found[k], expected[k]) for k in wrong[:5]]
