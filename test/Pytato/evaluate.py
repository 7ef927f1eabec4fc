# REQUIRES: python-package
# RUN: rm -rf %t.cache && env DAGPLAN_CACHE=%t.cache python3 %s
"""Under `freeze`, DAGs that differ only in their data and floats share one plan."""

import itertools
import operator

import dagplan
import numpy as np
import pytato as pt
from checks import plans_made, refused
from dagplan.export.exporter import Exporter
from dagplan.lazy.planner import Planner
from pytato_cases import NEW_PYTATO, data, evaluate

planner = Planner({})
rng = np.random.default_rng(2)


def value_of(array):
    return evaluate(planner, {"y": array})["y"]


def step(xp, y, k, dt):
    return xp.where(xp.greater(y, dt), y + dt / 2 * k + 0.5 * y**2, dt) - dt


# A literal may come to equal another one, or zero.
for dtype in (np.float64, np.float32):
    with plans_made(1):
        for dt in (0.3, 1.0, 0.5, 0.0, -0.0, 2.0, 0.1):
            y, k = rng.uniform(0, 1, (2, 40)).astype(dtype)
            y[0] = dt
            lazy = step(pt, data(y), data(k), dt)
            slack = 8 * np.finfo(dtype).eps
            np.testing.assert_allclose(value_of(lazy), step(np, y, k, dt), 0, slack)

# Nor does it matter on which side a float stands, or whether the array is cast to meet it.
for operation in (operator.add, operator.sub, operator.mul, operator.truediv, operator.pow):
    for dtype, kind in itertools.product(("i1", "u8", "f4", "f8"), (float, np.float64, complex)):
        x = np.arange(1, 4, dtype=dtype)
        for order in (1, -1):
            digests = set()
            for t in (kind(0.3), kind(1.7)):
                lazy = operation(*(t, data(x))[::order])
                digests.add(Exporter(lift=True).export({"y": lazy}).digest())
            assert len(digests) == 1, (operation, dtype, kind, order)
for dtype in (np.float32, np.float64):
    x = np.arange(1, 4, dtype=dtype)
    with plans_made(1):
        for t in (0.1, 0.7, 1e9):
            np.testing.assert_array_equal(value_of(t - data(x)), t - x)
if NEW_PYTATO:
    with plans_made(1):
        for t in (0.25, 1.5):
            assert value_of(pt.arange(t, t + 2, 1.0, dtype=float)).tolist() == [t, t + 1]

# Shapes, integers, and which arrays are the same, all belong to the structure.
x, y = np.arange(4), np.arange(4, 8)
assert value_of(data(x) + data(x)).tolist() == [0, 2, 4, 6]
assert value_of(data(x) + data(y)).tolist() == [4, 6, 8, 10]
assert value_of(data(x[:2]) + data(y[:2])).tolist() == [4, 6]
assert [value_of(data(x) * k)[1] for k in (2, 3)] == [2, 3]


if NEW_PYTATO:
    # Data and literals within nested functions reach them as further parameters.
    def nested(table, factor):
        def inner(v):
            return v * factor + data(table)

        return pt.trace_call(lambda v: pt.trace_call(inner, v) * 2.0, data(np.ones(4)))

    with plans_made(1):
        assert value_of(nested(x, 0.5)).tolist() == [1, 3, 5, 7]
        assert value_of(nested(y, 1.5)).tolist() == [11, 13, 15, 17]
else:
    with refused("this version of pytato"):
        dagplan.install()

# A buffer that the program can write to is read each time, even through a view that it cannot.
values = np.zeros(3)
for state in data(values), data(np.broadcast_to(values, (2, 3))):
    for step in range(1, 9):
        values[:] = step
        assert (value_of(state := state + 1.0) == 2 * step).all()

with refused("placeholder 'free'"):
    value_of(pt.make_placeholder(name="free", shape=(2,), dtype=np.float64) + 1)
with refused("no option 'thread'", TypeError):
    Planner({"thread": 1})
