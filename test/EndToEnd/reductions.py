# RUN: python3 %s %t
"""Each reduction on the edge values of each dtype, in a kernel and at plan time."""

import numpy as np
from choices import DTYPES
from graphs import Builder
from harness import check, execute, plan, whole

rng = np.random.default_rng(0)


def edge_values(dtype):
    """The floats are such that any order of operations gives one result."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return np.array([1, 3, limits.max, limits.max - 2, 0, limits.min], dtype)
    special = [np.inf, -np.inf, np.nan] if dtype.kind == "f" else [1j] * (dtype.kind == "c")
    return np.array([1, -1, 2, 0, *special], dtype)


def reduction(kind, length):
    return ["reduce", kind, [["r", 0, length]], ["at", 0, "i0", "r"]]


builder = Builder()
for dtype in map(np.dtype, DTYPES):
    values = edge_values(dtype)
    # Each row draws from one more of the values than the row before.
    rows = np.stack([rng.choice(values[: k + 1], 37) for k in range(len(values))])
    for x in builder.input(rows), builder.constant(rows):
        for kind in "sum", "prod", "min", "max", "all", "any":
            builder.output(builder.map(reduction(kind, 37), x, shape=[len(rows)]))
check(builder)

builder, length = Builder(), 10**6
tenths = builder.constant(np.full((1, length), 0.1, "float32"))
builder.output(builder.map(reduction("sum", length), tenths, shape=[1]), "total")
plan(builder)
np.testing.assert_allclose(execute()["total"], length / 10, rtol=1e-6)

# A reduction of a grid's planes goes through blocks of layers, of which the last is shorter.
builder = Builder()
grid = builder.input(whole((71, 130, 33)))
for kind in "sum", "max":
    planes = ["reduce", kind, [["r", 0, 71], ["s", 0, 33]], ["at", 0, "r", "i0", "s"]]
    builder.output(builder.map(planes, grid, shape=[130]))
assert check(builder)["arena_bytes"] > 0
