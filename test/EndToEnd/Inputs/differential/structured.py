"""Families whose arrays have a structure that the planner makes use of."""

import functools
import math

import numpy as np

from . import steps
from .fuzzer import letters, own_indices, replaced

ANY_DTYPE = [*["float64"] * 4, "float32", "float32", "int64", "int16", "int8", "complex128"]


def overwrite(f, x):
    """A slice update, which tests the position along each axis."""
    key = tuple(steps.any_slice(f, n) for n in x.shape)
    index = [[k.start, k.stop, k.step] if isinstance(k, slice) else k for k in key]
    return f.b.op("assign", x, f.fresh(x.value[key].shape, x.value.dtype), index=index)


def mix_components(f, x):
    """Each point's last axis is reversed, or scaled by a value of the point or of the axis."""
    if len(x.shape) < 2:
        return None
    if f.chance(0.3):
        other = x[*[slice(None)] * (len(x.shape) - 1), ::-1]
    else:
        other = f.fresh(f.pick((*x.shape[:-1], 1), x.shape[-1:]))
    return f.b.map(["+", "$0", ["*", "$1", 2]], x, other)


def sum_layers(f, x):
    if x.shape and x.value.size < f.max_size // 6:
        layers = f.fresh((f.between(5, 6), *x.shape))
        element = ["at", 1, "r0", *own_indices(x)]
        total = ["reduce", f.pick("sum", "max"), [["r0", 0, layers.shape[0]]], element]
        return f.b.map(["+", ["*", "$0", 1], total], x, layers, shape=x.shape)


def grids(f):
    """Lines of points with a few components each, whose edges are padded or overwritten."""
    f.dtypes = [f.pick(*ANY_DTYPE)]
    components = f.pick([], [2], [3], [4], [2, 2], [5], [3, 3], [2, 1], [2, 2, 4])
    outer = f.pick([], [], [3], [33], [2, 5])
    room = f.max_size // math.prod(outer + components)
    length = min(f.pick(8, 9, 17, 26, 40, 131, 1027, 4101), room) + f.between(0, 2)
    if f.chance(0.25):
        # Only a grid with two long axes is swept along its lines if it has this many components.
        outer, length, components = [34], f.between(36, 40), f.pick([5], [2, 3], [7])
        f.max_size = max(f.max_size, 12_000)
    choices = [steps.arithmetic, steps.difference, steps.pad, steps.roll, steps.subscript]
    choices += [overwrite, overwrite, mix_components, sum_layers, steps.concatenate, steps.reshape]
    f.grow(choices, f.pick(1, 2, 3, 4), [*outer, length, *components])


def patches(f):
    """A large state of which each step assigns a few small parts, and may read any version."""
    f.dtypes = [f.pick("float64", "float64", "int64", "complex128")]
    f.pool = [f.fresh(f.pick((8300,), (90, 95), (3, 70, 41)), constant=0)]
    for _ in range(f.between(1, 3)):
        x = f.pool[-1]
        axis = f.pick(*(k for k, n in enumerate(x.shape) if n > 50))
        first = f.between(3, x.shape[axis] - 3)
        key = [f.pick(slice(None), steps.any_slice(f, n)) for n in x.shape]
        key[axis] = f.pick(first, slice(first, first + 2), slice(first, first - 3, -2))
        index = [[k.start, k.stop, k.step] if isinstance(k, slice) else k for k in key]
        part = f.recent()[*key]
        f.pool.append(f.b.op("assign", x, part + f.fresh(part.shape), index=index))
    f.b.state(f.pool[0], f.pool[-1])
    if f.chance(0.5):
        f.b.output(f.recent().roll(1, 0) + f.recent())


def seams(f):
    """Parts of a long line that end near the edge of a tile, whose length is a power of two."""
    f.dtypes = [f.pick(*ANY_DTYPE)]
    ends = [2048 * k + f.between(-9, 9) for k in range(1, f.between(3, 4))] + [6200]
    outer, components = f.pick([], [], [2]), f.pick([], [], [3])
    parts = [f.fresh([*outer, n, *components]) for n in np.diff([0, *ends]).tolist()]
    line = f.b.concatenate([f.pick(x, x * 2) for x in parts], len(outer))
    f.b.output(f.pick(line, line + f.fresh(line.shape)))


def joins(f):
    """Stacks and concatenations of many thin parts, along an axis that is not the first."""
    f.dtypes = [f.pick(*ANY_DTYPE)]
    count = f.pick(9, 10, 16, 17, 26, 40) if f.chance(0.95) else f.between(250, 270)
    outer, inner = f.pick([33], [67], [300], [5, 9], [34, 33]), f.pick([], [], [], [2], [3])
    if math.prod(outer + inner) * count > 4 * f.max_size:
        outer, inner = [33], []
    axis = len(outer)
    source = f.fresh([*outer, count, *inner], constant=0.05)

    def part(k, extent):
        key = [slice(None)] * axis + [k if extent is None else slice(k, k + extent)]
        x = source[*key]
        kind = f.pick("slice", "slice", "computed", "computed", "given", "filled")
        if kind == "given":
            return f.fresh(x.shape, f.pick(*f.dtypes, *f.dtypes, "int8"))
        if kind == "filled":
            return f.b.map(k % 5, shape=x.shape, dtype=x.value.dtype)
        return x if kind == "slice" else f.b.map(["+", ["*", "$0", 2], k % 3], x)

    if f.chance(0.6):
        joined = f.b.stack([part(k, None) for k in range(count)], axis)
    else:
        extents = [f.pick(0, 1, 1, 1, 1, 2, 3, 35) for _ in range(count)]
        joined = f.b.concatenate([part(k, n) for k, n in enumerate(extents)], axis)
    readers = [steps.arithmetic, steps.subscript, steps.reshape, steps.reduce, steps.roll]
    readers += [steps.transpose, lambda f, x: x[*[slice(None)] * axis, f.pick(-2, slice(8, 0, -1))]]
    results = [f.attempt(f.pick(*readers, steps.matrix_product), joined) for _ in range(2)]
    results = [x for x in results if x is not None and f.chance(0.5)]
    for result in results + [joined] * (not results or f.chance(0.3)):
        f.b.output(result)


def sparse_matrices(f):
    """Products with a few entries in each row, as on tensor-product elements."""
    f.dtypes = [f.pick("float64", "float64", "float32")]
    layers, depth, width = f.pick(1, 3), f.pick(10, 16, 27), f.pick(8, 9, 27, 40)
    rows = min(f.pick(2, 17, 50, 131), f.max_size // (layers * max(depth, width)))
    matrix = np.zeros((width, layers * depth), f.dtypes[0])
    for row in matrix:
        count = f.between(0, len(row) // 5)
        row[f.numbers.integers(0, len(row), count)] = f.numbers.integers(-3, 4, count)
    operator = f.b.constant(matrix.reshape(width, layers, depth))
    for _ in range(f.between(1, 5)):
        x = f.fresh((layers, rows, depth), constant=0)
        f.b.output(f.b.einsum("irj,rej->ei", operator, f.pick(x, x * 2)))


def repeats(f):
    """A large constant that repeats along some axes, or would but for one element."""
    f.dtypes = [f.pick("float64", "float64", "complex128")]
    shape = f.pick((130, 33), (2, 9, 260), (5, 28, 32), (1400, 3))
    layer = f.numbers.integers(-4, 5, [f.pick(1, n) for n in shape])
    value = np.broadcast_to(layer, shape).astype(f.dtypes[0])
    if f.chance(0.3):
        value.flat[f.pick(0, -1, f.between(0, value.size - 1))] += 1
    constant, x = f.b.constant(value), f.fresh(shape, constant=0)
    rows = f.b.input(f.numbers.permutation(shape[0]))
    f.b.output(f.pick(constant, constant[rows]) * x)
    if f.chance(0.5):
        f.b.output(f.b.einsum(f"{letters(x)},{letters(x)}->{f.pick(*letters(x))}", constant, x))


def chosen_sums(f):
    """A sum in one arm of an `if`, which few elements choose, or all, or none."""
    f.dtypes = [f.pick("float64", "float32", "int64", "complex128")]
    shape = f.pick((f.pick(9, 40, 131), f.pick(3, 10)), (f.pick(5, 70),), (3, 70))
    x, terms = f.fresh(shape, constant=0), f.fresh((f.pick(5, 17), *shape), constant=0)
    mask_shape = f.pick(shape, shape, (), replaced(shape, 0, 1), (*shape[:-1], 1))
    mask = f.b.input(f.numbers.random(mask_shape) < f.pick(0, 0.03, 0.5, 1))

    def total(term):
        return ["reduce", "sum", [["r0", 0, terms.shape[0]]], term]

    element, shared = ["at", 2, "r0", *own_indices(x)], ["*", "$1", 3]
    arm = f.pick(total(element), ["+", total(["*", element, shared]), shared])
    other = f.pick("$1", shared, total(["*", element, 2]), total(element))
    chosen = ["if", "$0", f.pick(arm, ["if", ["==", "$1", 0], arm, 1]), other]
    f.b.output(f.b.map(f.pick(chosen, ["+", chosen, shared]), mask, x, terms, shape=shape))


def tensors(f):
    """Contractions over several axes that are large enough to be packed as a matrix product."""
    f.dtypes = [f.pick("float64", "float32", "int64")]
    extents = {letter: f.between(8, 10) for letter in "abcij"} | {"d": f.between(520, 600)}
    left, right, rows = ("".join(f.random.sample(t, len(t))) for t in ("abij", "cdij", "abc"))
    a, b = (f.fresh([extents[k] for k in term], constant=0, limit=2) for term in (left, right))
    f.b.output(f.b.einsum(f"{left},{right}->{rows}d", a, b))


def kronecker_products(f):
    """Constant matrices that are Kronecker products, apart from a flaw in some."""
    f.dtypes = ["float64"]
    count = f.pick(2, 3)
    shape = [f.between(3, 4) if count == 3 else f.between(5, 9) for _ in "ij"]
    # With entries of 0 and 1 in magnitude, the planner finds the factors without rounding.
    factors = f.numbers.choice(
        [-1.0, 0.0, 1.0], (f.between(1, 3), count, *shape), p=[0.47, 0.06, 0.47]
    )
    matrix = np.stack([functools.reduce(np.kron, layer) for layer in factors])
    if f.chance(0.2):
        matrix.flat[f.between(0, matrix.size - 1)] += 1
    term, result = f.pick(
        *[("ej", "rei"), ("rej", "ei"), ("erj", "eri"), ("jre", "ie"), ("aej", "aei")]
    )
    extents = {"a": 2, "e": f.between(64, 150), "r": len(matrix), "j": matrix.shape[-1]}
    f.max_size = 2**18
    x = f.fresh([extents[axis] for axis in term], constant=0, limit=2)
    x = f.pick(x, x * x, x.roll(1, term.index("e")))
    f.b.output(f.b.einsum(f"rij,{term}->{result}", f.b.constant(matrix), x) + f.pick(0, 1))


def common_terms(f):
    """Several reductions, mostly over the same axes, of terms that have much in common."""
    f.dtypes = [f.pick("float64", "float64", "float32")]
    shape = f.pick([f.between(2, 300), f.between(5, 70)], [40, f.between(5, 9), 35], [30_000])
    f.max_size = 2**16
    x, y = (f.fresh(shape, constant=0.05, limit=2) for _ in "xy")
    shared = x
    for _ in range(f.between(6, 9)):
        shared = f.pick(shared * -1 + y, x - shared * 1 + 1, shared - y - x)
    axes = [f.axis(x)]
    for _ in range(f.between(2, 18)):
        if f.chance(0.2):
            axes = f.random.sample(range(len(shape)), f.between(1, min(len(shape), 2)))
        kept = [axis for axis in range(len(shape)) if axis not in axes]
        at = [f"r{axes.index(k)}" if k in axes else f"i{kept.index(k)}" for k in range(len(shape))]
        bounds = [[f"r{k}", 0, shape[axis]] for k, axis in enumerate(axes)]
        total = ["reduce", f.pick("sum", "sum", "min", "max"), bounds, ["at", 0, *at]]
        term = f.pick(shared, shared * x, shared + y * f.between(1, 3))
        f.b.output(f.b.map(total, term, shape=[shape[axis] for axis in kept]))


def layer_loops(f):
    """An array is assigned to layer by layer, and read in between, as by a loop over levels."""
    f.dtypes = [f.pick("float64", "float64", "float32", "int32")]
    shape = [f.pick(1, 3, 6, 34) for _ in range(f.between(0, 2))]
    axis = f.between(0, len(shape))
    shape.insert(axis, n := f.pick(2, 5, 6, 9, 12))
    f.max_size = 2**15
    x = base = f.fresh(shape, constant=0.1, limit=2)

    def key(position, rest):
        return (*rest[:axis], position, *rest[axis:])

    for k in [*range(n), *range(n - 2, -1, -1)][f.between(0, 2) : f.between(n, 2 * n)]:
        whole = slice(None)
        rest = [f.pick(*[whole] * 5, slice(1, None), -1) for _ in shape[1:]]
        value = f.tamed(x[key(f.pick(k, k - 1, 0), rest)] - base[key(k, rest)])
        if f.chance(0.1):
            value = f.fresh([], dtype="int8")
        if f.chance(0.04):
            f.b.output(f.pick(x, x + 1, x[key(slice(0, 2), rest)]))
        index = [[e.start, None, None] if isinstance(e, slice) else e for e in key(k, rest)]
        x = f.b.op("assign", x, value, index=index)
    f.b.output(f.pick(x, x, x * base, x[key(-1, [slice(None)] * (len(shape) - 1))]))


def flat_grids(f):
    """A solver's vector is taken for a grid, and a stencil on that grid is flattened again."""
    f.dtypes = [f.pick(*ANY_DTYPE)]
    shape = f.pick([40, 33], [70, 17], [9, 8, 20], [33, 34, 3], [600, 2], [2, 530])
    f.max_size = 2**14
    x = f.fresh([math.prod(shape)], constant=0).reshape(*shape)
    for _ in range(f.between(1, 4)):
        shifted = x.roll(f.between(-2, 2), f.between(0, len(shape) - 1))
        x = f.tamed(f.pick(x + shifted, shifted, shifted * f.fresh(shape[-1:]), x[::-1] + shifted))
    f.pool = [flat := x.reshape(-1)]
    f.b.output(f.attempt(f.pick(*steps.ALL), flat) or flat)
