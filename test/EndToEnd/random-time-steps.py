# RUN: python3 %s %t
"""Many groups over one shape, so that values are recomputed and buffers reused.

The larger shape has enough tiles for prefetching and for threads.
"""

from fuzzer import Fuzzer
from harness import check_random
from steps import arithmetic


def neighbours(f, x):
    rows, columns = x.shape
    if f.chance(0.3):
        return x.roll(f.pick(1, -20), f.pick(0, 0, 1))
    if f.chance(0.5):
        return x[f.indices((rows,), rows)]
    picked = x[f.indices((rows, 1), rows), f.indices(f.pick((columns,), x.shape), columns)]
    mask = f.b.constant(f.numbers.random((rows, 1)) < f.pick(0.02, 0.7))
    return f.pick(picked, f.b.map(["if", "$0", "$1", 0], mask, picked))


def derivative(f, x):
    matrix = f.fresh(x.shape[1:] * 2, constant=0.8, limit=1)
    return f.b.einsum("ij,ej->ei", matrix, x) + f.like(x.shape)


def exchange(f, x):
    return derivative(f, neighbours(f, x)) - x


def generate(builder, seed):
    f = Fuzzer(builder, seed)
    for rows in f.between(40, 200), f.between(3000, 4000):
        f.dtypes = f.pick(["float64"], ["float64"], ["int64", "int32"], ["complex128"])
        steps = [arithmetic, arithmetic, neighbours, derivative, exchange, exchange]
        f.grow(steps, 20, (rows, f.pick(4, 10, 20)))


check_random(generate, 6)
