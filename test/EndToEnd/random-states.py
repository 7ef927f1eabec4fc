# RUN: python3 %s %t
"""States that are kept, swapped, shared, reset and updated, over several steps."""

import steps
from fuzzer import Fuzzer
from harness import check_random

SHAPE_KEEPING = [steps.arithmetic, steps.roll, steps.normalize, *[steps.update] * 4]


def generate(builder, seed):
    f = Fuzzer(builder, seed)
    f.dtypes = ["int64"]  # Exact even where later steps overflow.
    for _ in range(4):
        shape = f.pick((5,), (19, 3), (3, 300), (67, 10))
        states = [f.fresh(shape, constant=0) for _ in range(f.between(1, 4))]
        f.pool = [f.fresh(shape, constant=1), *states]
        for _ in range(f.between(0, 6)):
            f.pool.append(f.pick(*SHAPE_KEEPING)(f, f.recent()))
        for state in states:
            builder.state(state, f.recent())
        if f.chance(0.5):
            builder.output(f.pick(*f.pool))


check_random(generate, 9)
