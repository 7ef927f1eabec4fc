# RUN: python3 %s %t
"""Cumulative sums, argmin and argmax along any axis have NumPy's values."""

import numpy as np
from choices import CPUS, DTYPES
from graphs import Builder
from harness import arguments, check, execute, plan, same_bits, seeds

LONG = 5003 if arguments.gpus else 1_000_003


def random_array(random, dtype):
    shape = random.choice([0, 1, 2, 3, 3, 9, 9], random.integers(0, 3)).tolist()
    axis = int(random.integers(-len(shape) - 1, len(shape) + 1))
    shape.insert(axis % (len(shape) + 1), random.choice([1, 2, 4, 5, 16, 17, 21, 70, 301]))
    value = random.integers(-9, 10, shape).astype(dtype)
    if value.dtype.kind == "c":
        value += 1j * random.integers(-2, 3, shape)
    if value.dtype.kind in "fc":
        for special in np.nan, np.inf, -np.inf, -0.0:
            value[random.random(shape) < random.choice([0, 0.05])] = special
    return value, axis


def check_random(seed):
    random, builder = np.random.default_rng(seed), Builder()
    for dtype in DTYPES:
        for op in "cumsum", "argmin", "argmax":
            value, axis = random_array(random, dtype)
            give = builder.constant if random.random() < 0.2 else builder.input
            builder.output(builder.op(op, give(value), axis=axis))
    check(builder, *([] if arguments.gpus else ["--cpu", CPUS[seed % len(CPUS)]]))


def check_long_sum():
    """A running total in single precision would be 1% off."""
    builder, terms = Builder(), np.full(LONG, 0.1, "float32")
    for name, value in {"sums": terms, "zeros": np.full(9, -0.0), "none": terms[:0]}.items():
        builder.output(builder.op("cumsum", builder.input(value), axis=0), name)
    plan(builder)
    found = execute("--threads", 1)
    assert np.allclose(found["sums"], np.cumsum(terms, dtype="float64"), 1e-6, 0)
    assert np.signbit(found["zeros"]).all() and found["none"].shape == (0,)
    assert same_bits(execute("--threads", 3)["sums"], found["sums"]).all()


def check_sums_in_order():
    """The shapes give one or several tiles along the other axes, with and without remainders."""
    random, builder, expected = np.random.default_rng(0), Builder(), {}
    shapes = (8,), (17,), (20_011,), (700, 18), (3, 9, 3), (2, 10, 19), (2, 11, 777), (300, 12, 4)
    for shape in shapes:
        for dtype in "float64", "complex128", "int8", "bool":
            value = (random.uniform(-99, 99, shape) * (random.random(shape) < 0.7)).astype(dtype)
            name, axis = f"sums{len(expected)}", len(shape) // 2
            builder.output(builder.op("cumsum", builder.input(value), axis=axis), name)
            expected[name] = np.cumsum(value, axis)
    plan(builder)
    found = execute("--threads", 3)
    for name, sums in expected.items():
        assert found[name].tobytes() == sums.tobytes(), name


def check_long_search(*options):
    """Threads share the axis, and the first of several extremes must still win."""
    builder, value = Builder(), np.random.default_rng(0).uniform(-1, 1, LONG)
    value[[LONG // 3, LONG // 2]], value[[LONG // 5, -1]] = 2, -2
    spoilt = np.where(np.arange(LONG) % (LONG // 4) == 1000, np.nan, value)
    arrays = [builder.input(x) * 0.3 + 0.1 for x in (value, spoilt, np.full(LONG, np.inf))]
    for array in arrays:
        for op in "argmin", "argmax":
            builder.output(builder.op(op, array, axis=0))
    # The last block of each row overlaps the one before it.
    for length in 33_000, 4_100:
        rows = np.zeros((3, length), "int16")
        rows[0, -1], rows[1, [-100, -2]] = 1, 1
        builder.output(builder.op("argmax", builder.input(rows), axis=1))
    check(builder, *options)


for seed in seeds(4):
    check_random(seed)
check_long_sum()
if not arguments.gpus:
    check_sums_in_order()
check_long_search()
check_long_search("--math", "fast")
