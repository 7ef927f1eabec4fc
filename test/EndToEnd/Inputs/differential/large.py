"""Families that aim at a CPU's schedules for large arrays, which only its plans take."""

import math

from . import steps
from .fuzzer import own_indices, replaced

BOUNDARIES = ["periodic", "periodic", "zero", "zero", "nearest", "shrinking", "kept", "ghosts"]
GRIDS = [[330, 210], [130, 1030], [70, 45, 26], [42, 75, 130], [45, 260, 40], [40, 34, 9, 33]]
GRIDS += [[26, 3000], [28, 16, 200], [17, 20, 400]]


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


def thin_products(f):
    """Products that are blocked although they are small, as they are many or have long rows."""
    f.dtypes = [f.pick("float64", "float64", "float32", "int64", "int16", "complex128")]
    few = {letter: f.between(4, 20) for letter in "bijkl"}
    many, long = {letter: f.between(8, 37) for letter in "bij"}, f.between(512, 700)
    terms, extents = f.pick(
        (("bik", "bkj", "bij"), few | many | {"k": f.between(8, 20)}),
        (("bikl", "bklj", "bij"), few | many | {"k": 3}),
        (("ik", "kj", "ij"), few | {"i": f.between(2, 9), "k": f.pick(long, 8 * long)}),
        (("ikl", "klj", "ij"), few | {"k": f.between(130, 140)}),
        (("ik", "kj", "ij"), few | {"i": f.between(64, 70), "j": long}),
    )
    left, right, result = (
        "".join(f.random.sample(term, len(term))) if f.chance(0.3) else term for term in terms
    )
    a, b = (f.fresh([extents[k] for k in term], constant=0.1, limit=2) for term in (left, right))
    f.b.output(f.b.einsum(f"{left},{right}->{result}", f.pick(a, a, a * 2), b))


def sums_along_memory(f):
    """Reductions over the last axes of slices, rolls and reshapes, or down their columns."""
    f.dtypes = [f.pick("float64", "float64", "float32", "int64", "int32", "int8", "complex128")]
    last = f.pick([40], [131], [2100], [9, 3], [30, 5], [7, 2, 3], [5, 33], [17, 1])
    shape = [*f.pick([], [3], [40], [300]), last[0] + f.between(0, 3), *last[1:]]
    x = f.fresh(shape[-1:] if math.prod(shape) > 100_000 else shape, constant=0, limit=2)
    f.max_size, f.pool = 2 * x.value.size, [x]
    for _ in range(f.between(0, 2)):
        x = f.attempt(f.pick(steps.difference, steps.roll, steps.reshape), x) or x
    if not x.shape or not x.value.size:
        return f.b.output(x)
    if f.chance(0.3):
        x = x * f.fresh(x.shape[f.axis(x) :], limit=2)
    cut = f.axis(x)
    axes = f.pick(*[range(cut, len(x.shape))] * 3, [0], sorted({0, len(x.shape) - 1}))
    kept = [k for k in range(len(x.shape)) if k not in axes]
    indices = [f"r{k}" if k in axes else f"i{kept.index(k)}" for k in range(len(x.shape))]
    bounds = [[f"r{k}", 0, x.shape[k]] for k in axes]
    total = ["reduce", f.pick("sum", "sum", "max", "min", "any"), bounds, ["at", 0, *indices]]
    return f.b.output(f.b.map(total, x, shape=[x.shape[k] for k in kept]))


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
