# RUN: python3 %s %t
"""Einsums of 1 to 10 operands, with diagonals, broadcasts and empty axes."""

import math

from fuzzer import Fuzzer
from harness import check_random


def add_einsum(f, count):
    extents = {letter: f.pick(1, 2, 3, 4, 5, 10) for letter in "abcde"}
    extents["a"] = f.pick(0, 7, 19, 35, 35, 70, 130, 300)
    extents["b"] = f.pick(extents["b"], 20, 33, 67)
    if math.prod(extents.values()) > 300_000:
        extents["c"] = extents["d"] = 2
    dtypes = f.pick(["float64"], ["float64", "int32", "float32"], ["int64"], ["complex128"])
    if count < 3:
        dtypes = f.pick(dtypes, dtypes, ["float32"], ["int8"], ["bool"])
    terms, operands = [], []
    for _ in range(count):
        choose = f.random.choices if f.chance(0.2) else f.random.sample
        term = choose("abcde", k=f.pick(0, 1, 2, 2, 2, 3, 3))
        shape = [1 if term.count(k) == 1 and f.chance(0.12) else extents[k] for k in term]
        if math.prod(shape) > 100_000:
            term, shape = [], []
        terms.append("".join(term))
        operands.append(f.fresh(shape, f.pick(*dtypes), limit=3))
    used = sorted(set("".join(terms)))
    result = "".join(f.random.sample(used, f.between(0, min(3, len(used)))))
    f.b.output(f.b.einsum(f"{','.join(terms)}->{result}", *operands))


def generate(builder, seed):
    f = Fuzzer(builder, seed)
    for count in [*range(1, 11), 2, 2, 2, 2, 3, 3, 3, 4]:
        add_einsum(f, count)


check_random(generate, 6)
