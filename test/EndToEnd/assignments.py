# RUN: python3 %s %t
"""Assignments to random slices and scatters have NumPy's values."""

import numpy as np
from choices import DTYPES, STRATEGIES
from graphs import Builder
from harness import FOLDER, arguments, check, dagplan, execute, plan, same_bits, seeds, whole


def given(builder, random, shape, dtype=None, is_constant=False):
    """The values are not negative, so that NumPy defines their conversion to any dtype."""
    value = random.integers(0, 10, shape).astype(dtype or random.choice(DTYPES))
    return builder.constant(value) if is_constant else builder.input(value)


def random_entry(random, extent):
    if extent and random.random() < 0.25:
        return int(random.integers(-extent, extent))
    ends = [None, None, None, 1, -1, *random.integers(-extent - 2, extent + 3, 3).tolist()]
    return [random.choice(ends), random.choice(ends), random.choice([None, 1, 1, -1, 2, -3, 50])]


def random_assignment(builder, random):
    shape = random.choice([0, 1, 2, 5, 5, 19, 19, 19], random.integers(0, 4)).tolist()
    array = given(builder, random, shape, is_constant=random.random() < 0.1)
    for _ in range(random.integers(1, 4)):
        index = [random_entry(random, n) for n in shape[: random.integers(0, 5)]]
        key = tuple(slice(*entry) if isinstance(entry, list) else entry for entry in index)
        extents = [1, 1] + [n if random.random() < 0.8 else 1 for n in array.value[key].shape]
        value = given(builder, random, extents[random.choice([0, 1, 2, 2, 2, 3, 5]) :])
        array = builder.op("assign", array, value, index=index)
    builder.output(array)


def random_scatter(builder, random):
    rows, count = random.choice([1, 2, 7, 100, 3000]), random.choice([0, 1, 2, 3, 8, 37, 300])
    others = random.choice([0, 1, 3, 3, 9, 9], random.integers(0, 3)).tolist()
    table = random.integers(-rows, rows, count)
    if random.random() < 0.3:
        table = random.permutation(rows)[:count].astype(random.choice(["uint16", "uint64"]))
    indices = builder.constant(table) if random.random() < 0.5 else builder.input(table)
    if random.random() < 0.3:
        indices = indices[::-1]
    array = given(builder, random, [rows, *others])
    values = given(builder, random, [len(table), *others])
    combine = random.choice(["add", "replace"])
    builder.output(builder.op("scatter", array, indices, values, combine=combine))


def check_stencil():
    """The interior and the four edges are one kernel, which reads the array that it replaces."""
    builder, inner, everything = Builder(), [1, -1], [None, None]
    u = start = builder.input(whole((70, 90)), "u")
    change = u[2:, 1:-1] + u[:-2, 1:-1] - u[1:-1, 2:] - u[1:-1, :-2]
    u = builder.op("assign", u, change, index=[inner, inner])
    for index in [0], [-1], [everything, 0], [everything, -1]:
        u = builder.op("assign", u, builder.constant(7), index=index)
    builder.state(start, u)
    assert check(builder, steps=3)["kernels"] == 1


def check_large_scatter():
    """Rounding shows the order of the terms, which neither threads nor the sort may change."""
    random, builder, count = np.random.default_rng(0), Builder(), 2001 if arguments.gpus else 200001
    table = np.minimum(random.integers(0, 1500, count), 999)
    array = builder.input(np.full(1001, -0.0))
    values = builder.input(random.uniform(1, 2, count))
    for give in builder.input, builder.constant:
        result = builder.op("scatter", array, give(table), values, combine="add")
        builder.output(result, give.__name__)
    plan(builder)
    found = execute("--threads", 1)
    assert np.allclose(found["input"], result.value, 1e-12, 0)
    assert np.signbit(found["input"][-1])
    for other in found["constant"], *execute("--threads", 3).values():
        assert same_bits(other, found["input"]).all()


def check_scatter_in_order():
    """Indices from an input take one loop and no sort, and single precision keeps its digits."""
    builder, count = Builder(), 300_000
    table = builder.input(np.arange(count) % 3 - 1)
    old, values = builder.input(np.ones(4, "float32")), builder.input(np.full(count, 0.1))
    builder.output(builder.op("scatter", old, table, values, combine="add"), "sums")
    assert plan(builder)["kernels"] < 8
    assert np.allclose(execute()["sums"], [10_001, 10_001, 1, 10_001], 1e-6, 0)


def check_no_rows():
    builder = Builder()
    operands = [builder.input(whole((0,))), builder.constant([0]), builder.input(whole((1,)))]
    builder.output(builder.add("scatter", operands, whole((0,)), combine="add"))
    builder.save(FOLDER)
    assert "out of range" in dagplan("plan", FOLDER / "graph", "-o", FOLDER / "no", status=1).stderr


for seed in seeds(6):
    random, builder = np.random.default_rng(seed), Builder()
    for _ in range(12):
        random_assignment(builder, random)
        random_scatter(builder, random)
    check(builder, "--strategy", STRATEGIES[seed % len(STRATEGIES)])
check_stencil()
check_large_scatter()
if not arguments.gpus:
    check_scatter_in_order()
check_no_rows()
