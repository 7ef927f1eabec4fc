# RUN: python3 %s %t
"""Shifted reads along long axes, whose edges and interior get different code."""

from fuzzer import LONG, Fuzzer
from harness import check_random
from steps import arithmetic, concatenate, difference, index_arithmetic, pad, roll, subscript

STEPS = [arithmetic, concatenate, difference, index_arithmetic, pad, pad, roll, roll, subscript]


def generate(builder, seed):
    f = Fuzzer(builder, seed)
    for _ in range(4):
        f.dtypes = [f.pick("float64", "float64", "float32", "int32")]
        f.grow(STEPS, 8, [*f.pick([], [5], [3, 4]), f.pick(*LONG) + f.between(-3, 3)])


check_random(generate, 9)
