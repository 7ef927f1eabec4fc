"""Families whose arrays are too large for the cache, which only a CPU's plans take."""

import math

from . import steps
from .fuzzer import own_indices, replaced

BOUNDARIES = ["periodic", "periodic", "zero", "zero", "nearest", "shrinking", "kept", "ghosts"]
GRIDS = [[330, 210], [130, 1030], [70, 45, 26], [42, 75, 130], [45, 260, 40], [40, 34, 9, 33]]


def long_axes(x):
    return [axis for axis, extent in enumerate(x.shape) if extent > 8]


def neighbours(f, x, boundary):
    """A weighted sum of the elements around each, with one rule at all the edges."""
    axes, radius = long_axes(x), f.pick(1, 1, 1, 2)
    total = f.b.map(["*", "$0", -1], x)
    for axis in [*axes, *axes]:
        by, i, n = f.between(-radius, radius), f"i{axis}", x.shape[axis]
        if boundary == "periodic":
            total = total + x.roll(by, axis) * f.pick(1, -2)
            continue
        index = ["min", ["max", ["+", i, by], 0], n - 1]
        read = ["at", 0, *replaced(own_indices(x), axis, index)]
        if boundary != "nearest":
            read = ["if", ["and", [">=", ["+", i, by], 0], ["<", ["+", i, by], n]], read, 0]
        total = total + f.b.map(read, x, shape=x.shape) * f.pick(1, -2)
    if boundary in ("shrinking", "kept"):
        inner = [[radius, -radius, 1] if k in axes else [None] * 3 for k in range(len(x.shape))]
        total = f.b.op("index", total, index=inner)
        return f.b.op("assign", x, total, index=inner) if boundary == "kept" else total
    if boundary == "ghosts":
        axis, whole = f.pick(*axes), [[None] * 3] * len(x.shape)
        for ghost, source in (0, f.pick(1, -2)), (-1, f.pick(1, -2)):
            layer = f.b.op("index", total, index=replaced(whole, axis, source))
            total = f.b.op("assign", total, layer, index=replaced(whole, axis, ghost))
    return total


def subtract_line_maximum(f, x):
    if x.value.dtype.kind != "c":
        element = ["at", 0, *own_indices(x)[:-1], "r0"]
        largest = ["reduce", "max", [["r0", 0, x.shape[-1]]], element]
        return x - f.b.map(largest, x, shape=[*x.shape[:-1], 1])


def wavefronts(f):
    """Stencil after stencil on a grid, which run together plane by plane, and in strips."""
    f.dtypes = [f.pick(*["float64"] * 5, "float32", "float32", "complex128", "int64")]
    grid = f.pick(*GRIDS)
    fields, components = f.pick(*[([], [])] * 4, ([2], []), ([], [3]))
    shape = [*fields, *(n + f.between(0, 3) for n in grid), *components]
    f.max_size, usual = 2 * math.prod(shape), f.pick(*BOUNDARIES)

    def stencil(f, x):
        return neighbours(f, x, usual if f.chance(0.8) else f.pick(*BOUNDARIES))

    others = [steps.arithmetic, steps.difference, steps.pad, subtract_line_maximum]
    f.grow([*[stencil] * 8, *others], f.between(2, 5), shape)


def contractions(f):
    """Large products with batches, with factors in any order, and with a few very long sums."""
    f.dtypes = [f.pick("float64", "float64", "float32", "int64", "complex128")]
    extents = {"b": f.between(2, 3), "i": f.between(64, 110), "c": f.between(8, 10)}
    extents |= f.pick({"d": f.between(8, 12), "k": f.between(4096, 4500)}, {"d": 37, "k": 230})
    batch = f.pick("", "", "b")
    terms = f.pick("", batch) + "ik", batch + "cdk"
    left, right = ("".join(f.random.sample(term, len(term))) for term in terms)
    a, b = (f.fresh([extents[k] for k in term], constant=0, limit=2) for term in (left, right))
    result = f.pick(f"{batch}icd", f"i{batch}cd", f"c{batch}di")
    f.b.output(f.b.einsum(f"{left},{right}->{result}", a, b))


def transposes(f):
    """Transposes that are done in blocks, beside operands that are read in order."""
    f.dtypes = [f.pick("float64", "float64", "float32", "int16", "complex128")]
    shape = f.pick([130, 270], [1030, 20], [35, 7, 70], [17, 33, 40], [2, 33, 3, 100])
    x = f.fresh([n + f.between(0, 3) for n in shape], constant=0)
    last = len(shape) - 1
    axes = f.random.sample(range(last), last)
    axes.insert(f.between(0, last - 1), last)
    x = x.transpose(*axes)
    f.max_size = 2 * x.value.size
    for _ in range(f.between(0, 2)):
        x = f.pick(steps.arithmetic, steps.roll, steps.pad, steps.difference)(f, x)
    f.b.output(x)
