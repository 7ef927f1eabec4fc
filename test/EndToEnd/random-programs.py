# RUN: python3 %s %t
"""Every kind of node, in any shape and dtype."""

import steps
from fuzzer import Fuzzer
from harness import check_random

DTYPE_MIXES = [
    ["float64"],
    ["float32"],
    ["float64", "float32", "int32"],
    ["int8", "int16", "int64"],
    ["complex128", "float64"],
    ["complex64"],
    ["float32", "uint8", "int16"],
]


def generate(builder, seed):
    fuzzer = Fuzzer(builder, seed)
    for _ in range(4):
        fuzzer.dtypes = fuzzer.pick(*DTYPE_MIXES)
        fuzzer.grow(steps.ALL, 12)


check_random(generate, 12)
