# RUN: python3 %s %t
"""Vectors that cross the ends of short axes, or overlap, take each element once."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import check, whole


def add_reductions(builder, dtype):
    for shape in (37,), (1031,), (50, 3), (40, 7, 3), (9, 35), (2000, 11, 3):
        x, axes = builder.input(whole(shape, dtype)), "ijk"[: len(shape)]
        for kept in sorted({"", axes[:-1], axes[:1], axes[1:]} - {axes}):
            builder.output(builder.einsum(f"{axes}->{kept}", x))
        for y in x[1:] - x[:-1], x.roll(2, 0), x * builder.input(whole(shape[-1:], dtype, 1)):
            builder.output(builder.einsum(f"{axes}->", y))
        builder.output(builder.op("argmax", x.reshape(x.value.size), axis=0))
    builder.output(builder.einsum("ij->i", builder.input(whole((700,), dtype)).reshape(20, 35)))


def add_grids(builder, dtype):
    for components in (3,), (2, 1), (2, 3), (7, 5):
        x = builder.input(whole((34, 41, *components), dtype))
        builder.output(x[2:, 1:-1] + x[1:-1, 2:] - x[:-2, :-2])
        builder.output(x.roll(1, 1) - x.roll(-2, 0))
        for known in range(1, len(x.shape)):
            ones = [1] * (len(x.shape) - known)
            builder.output(x * builder.input(whole((*x.shape[:known], *ones), dtype)))
    period = ["at", 0, ["%", ["-", "i0", 5], 131]]
    builder.output(builder.map(period, builder.input(whole((131,), dtype)), shape=[3000]))


def add_ragged_sums(builder, dtype):
    """Each element has its own number of terms, so no vector can hold several."""
    terms = builder.input(whole((20,), dtype))
    for shape in (5, 4), (40, 7, 3):
        ends = builder.input(whole(shape, "int64") + 9)
        end = ["at", 1, *(f"i{axis}" for axis in range(len(shape)))]
        total = ["reduce", "sum", [["r0", 0, end]], ["at", 0, "r0"]]
        builder.output(builder.map(total, terms, ends, shape=shape))


def add_divisions(builder):
    for dtype in "int8", "int32", "int64":
        limits = np.iinfo(dtype)
        x = builder.input(np.array([limits.min, *range(-15, 16), limits.max], dtype))
        for head in "//", "%":
            for divisor in 1, 7, 8, limits.max:
                builder.output(builder.elementwise(head, x, divisor))


for k, dtype in enumerate(["float64", "float32", "int8", "complex128"]):
    builder = Builder()
    add_reductions(builder, dtype)
    add_grids(builder, dtype)
    add_ragged_sums(builder, dtype)
    if dtype == "int8":
        add_divisions(builder)
    check(builder, "--cpu", CPUS[k % len(CPUS)])
