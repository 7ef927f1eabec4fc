# RUN: python3 %s %t
"""Reductions: nested, side by side, with ragged bounds, and long enough to be split."""

from fuzzer import Fuzzer
from harness import check_random
from steps import REDUCTIONS, arithmetic, broadcast, contract, reduce, roll, transpose


def generate(builder, seed):
    f = Fuzzer(builder, seed)
    for _ in range(5):
        f.dtypes = [f.pick("float64", "float64", "float32", "int32", "complex128")]
        f.grow([*REDUCTIONS, reduce, arithmetic, broadcast, roll, transpose], 4)
    f.dtypes = ["float64"]
    long = f.between(70_000, 100_000)
    x = f.fresh(f.pick((long,), (3, long), (long, 2), (301, 517)), constant=0)
    for step in (reduce, reduce, contract):
        builder.output(step(f, x))


check_random(generate, 9)
