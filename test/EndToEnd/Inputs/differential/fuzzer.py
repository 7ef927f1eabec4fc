"""Random array programs, mostly on small whole numbers, whose results are exact in any order."""

import math
import random
import string

import numpy as np

ROWS = [2, 7, 9, 17, 33, 50, 67, 131, 259]
COLUMNS = [1, 2, 3, 4, 6, 10, 15, 20, 31, 35, 56, 100]
LONG = [32, 63, 129, 256, 300, 1031, 2049, 4100]
NUMPY_REFUSALS = ["ufunc", "numpy boolean", "out of bounds for", "too large to convert"]


class Fuzzer:
    """Each step adds a few nodes that read arrays of the pool, mostly recent ones."""

    def __init__(self, builder, seed, max_size=100_000):
        self.b = builder
        self.max_size = max_size
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.pool = []
        # The inputs and constants that may hold any numbers, unlike index tables.
        self.data = []
        self.dtypes = ["float64"]
        # Whether floats are arbitrary, which suits only programs that sum nothing.
        self.is_bitwise = False

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, lo, hi):
        return self.random.randint(lo, hi)

    def any_shape(self):
        rows, columns, few = self.pick(*ROWS), self.pick(*COLUMNS), self.between(1, 4)
        shape = self.pick(
            (rows, columns),
            (rows, columns),
            (few, rows, columns),
            (rows, few, self.pick(*COLUMNS[:6])),
            (self.pick(*LONG),),
            (self.between(1, 9), self.pick(*LONG)),
            (few, self.between(2, 9), self.pick(*LONG[:5])),
            (self.pick(*LONG), few),
            tuple(self.pick(1, 2, 3, 5) for _ in range(self.between(0, 6))),
            tuple(self.pick(0, 1, 3, 40) for _ in range(self.between(1, 3))),
        )
        return shape if math.prod(shape) <= self.max_size else self.any_shape()

    def given(self, value, constant=0.3):
        return self.b.constant(value) if self.chance(constant) else self.b.input(value)

    def fresh(self, shape, dtype=None, constant=0.3, limit=4):
        dtype = np.dtype(dtype or self.pick(*self.dtypes))
        value = self.numbers.integers(0 if dtype.kind in "ub" else -limit, limit + 1, shape)
        if dtype.kind == "c":
            value = value + 1j * self.numbers.integers(-1, 2, shape)
        if self.is_bitwise and dtype.kind == "f":
            value = self.any_floats(shape, np.finfo(dtype))
        elif self.chance(0.25):
            value = value * (self.numbers.random(shape) < self.pick(0.03, 0.1, 0.3))
        self.data.append(self.given(np.asarray(value).astype(dtype), constant))
        return self.data[-1]

    def any_floats(self, shape, limits):
        """Mostly ordinary, but with zeros of both signs, repeats, and numbers of any size."""
        ordinary = self.numbers.normal(size=shape)
        exponents = self.numbers.integers(limits.minexp - limits.nmant, limits.maxexp - 3, shape)
        few = self.numbers.choice([0.0, -0.0, 0.0, -0.0, 0.3, 1.1, np.inf, np.nan], shape)
        kinds = self.numbers.choice(3, shape, p=self.pick([1, 0, 0], [0.8, 0.1, 0.1], [0, 0, 1]))
        return np.choose(kinds, [ordinary, np.ldexp(ordinary, exponents), few])

    def recent(self):
        return self.pick(*self.pool[-self.pick(1, 1, 2, 4, 100) :])

    def like(self, shape):
        known = [x for x in self.pool if x.shape == tuple(shape)]
        return self.pick(*known) if known and self.chance(0.75) else self.fresh(shape)

    def axis(self, x):
        return self.random.randrange(len(x.shape))

    def indices(self, shape, extent, wraps=True):
        """A table that is random, or regular enough to be turned into arithmetic."""
        size, start = math.prod(shape), self.random.randrange(extent)
        table = self.pick(
            self.numbers.integers(0, extent, size),
            self.numbers.integers(0, extent, size),
            np.arange(size) % extent,
            (start + self.pick(-1, 0, 1, 2) * np.arange(size)) % extent,
        ).reshape(shape)
        if wraps and self.chance(0.3):
            return self.given(table - extent * self.numbers.integers(0, 2, shape), 0.7)
        fits = [t for t in ("int8", "uint8", "int16", "uint32") if np.iinfo(t).max >= extent]
        return self.given(table.astype(self.pick("int64", "int32", *fits)), 0.7)

    def tamed(self, x):
        """Small enough that no later product or sum is rounded."""
        if self.is_bitwise:
            return x
        is_single = {"float32", "complex64"} & set(self.dtypes)
        largest = magnitude(x.value)
        if largest <= (16 if is_single else 4000):
            return x
        if x.value.dtype.kind == "c":
            real, imag = (["%", [part, "$0"], 7] for part in ("real", "imag"))
            return self.b.map(["+", real, ["*", imag, ["const", "complex64", [0, 1]]]], x)
        if x.value.dtype.kind == "f" and largest < 2**31 and self.chance(0.8):
            # A float's remainder is a library call, which keeps the map from being recomputed.
            return self.b.map(["&", ["cast", "int64", "$0"], 15], x, dtype=x.value.dtype)
        return self.b.map(["%", "$0", 13], x)

    def attempt(self, step, x):
        """The result of a step, if it applies and NumPy has its operators for these dtypes."""
        try:
            result = step(self, x)
        except (TypeError, OverflowError) as error:
            if not any(words in str(error) for words in NUMPY_REFUSALS):
                raise
            return None
        if result is not None and math.prod(filter(None, result.shape)) <= self.max_size:
            return result

    def grow(self, steps, count, shape=None):
        """Adds `count` results of `steps`, and makes outputs of the unread and of some others."""
        self.pool = [self.fresh(self.any_shape() if shape is None else shape, constant=0.05)]
        for _ in range(20 * count):
            if len(self.pool) > count:
                break
            result = self.attempt(self.pick(*steps), self.recent())
            if result is None:
                continue
            if result.value.size == 0 and self.pool[0].value.size and self.chance(0.8):
                continue
            if self.chance(0.04):
                result.node["stored"] = True
            self.pool.append(self.tamed(result))
        results, needed = {x.node["id"]: x for x in self.pool[1:] or self.pool}, set()
        for node in reversed(self.b.graph.nodes):
            if node["id"] in results and (node["id"] not in needed or self.chance(0.08)):
                self.b.output(results[node["id"]])
                needed.add(node["id"])
            if node["id"] in needed:
                needed.update(node.get("args", []))


def magnitude(value):
    return np.abs(value if value.dtype.kind in "fc" else value.astype("float64")).max(initial=0)


def own_indices(x):
    return [f"i{axis}" for axis in range(len(x.shape))]


def replaced(items, position, item):
    return [*items[:position], item, *items[position + 1 :]]


def letters(x):
    return string.ascii_lowercase[: len(x.shape)]
