"""Families that resemble the solvers on structured grids, with fluxes, halos and particles."""

import math

import numpy as np

from . import steps
from .fuzzer import own_indices, replaced
from .large import BOUNDARIES, long_axes, neighbours

SMALL_GRIDS = [[33, 64], [300, 33], [700, 70], [40, 5, 35], [34, 33, 17]]
LARGE_GRIDS = [[330, 210], [1100, 70], [70, 45, 26], [42, 45, 40]]
LARGE_GRIDS += [[27, 26, 100], [20, 3000]]


def draw_grid(f, grids):
    f.dtypes = [f.pick(*["float64"] * 4, "float32", "complex128", "int64", "int16")]
    shape = [n + f.between(0, 3) for n in f.pick(*grids)]
    f.max_size = 40 * math.prod(shape)
    return shape


def shift_by_table(f, x):
    """The table wraps around or is clamped, may add a halo, and sometimes has one flaw."""
    axis = f.pick(*long_axes(x))
    n = x.shape[axis]
    table = np.arange(-f.between(0, 3), n + f.between(0, 3)) + f.between(-4, 4)
    table = f.pick(table % n, table.clip(0, n - 1), table.clip(1, n - 3), table % n - n)
    if f.chance(0.2):
        table[f.between(0, len(table) - 1)] = f.between(0, n - 1)
    narrow = [t for t in ("int8", "int16", "int32") if np.iinfo(t).max >= n]
    table = f.b.constant(table.astype(f.pick("int64", *narrow)))
    indices = replaced(own_indices(x), axis, ["%", ["at", 1, f"i{axis}"], n])
    return f.b.map(["at", 0, *indices], x, table, shape=replaced(x.shape, axis, table.shape[0]))


def choose_lines(f, x):
    """Each line is either new, or else a constant or the old one."""
    shape = [*x.shape[:-1], 1]
    mask = f.given(f.numbers.random(shape) < 0.7)
    arms = f.random.sample(["$1", f.pick(0, 3, "$2")], 2)
    return f.b.map(["if", "$0", *arms], mask, neighbours(f, x, f.pick(*BOUNDARIES[:5])), x)


def finite_volumes(f):
    """Fluxes that have much of their arithmetic in common, and are then differenced."""
    shape = draw_grid(f, LARGE_GRIDS)
    fields = [f.fresh(shape, constant=0.05, limit=2) for _ in range(f.between(1, 3))]
    for _ in range(f.between(1, 2)):
        axis = f.pick(*long_axes(fields[0]))
        shared = fields[0].roll(f.pick(0, -1), axis) - fields[-1]
        for _ in range(f.between(1, 6)):
            shared = f.tamed(shared * f.pick(*fields) + f.pick(*fields))
        fluxes = [f.tamed(shared * x + x) for x in fields]
        boundary = f.pick(*BOUNDARIES[:5], "kept", "ghosts")
        changes = [f.pick(x - x.roll(1, axis), neighbours(f, x, boundary)) for x in fluxes]
        pairs = zip(fields, changes, strict=True)
        fields = [f.tamed(x - change + f.pick(0, shared)) for x, change in pairs]
    for x in fields:
        f.b.output(x)


def halos(f):
    """Stencils on narrow grids, whose neighbours may come from tables."""

    def stencil(f, x):
        return neighbours(f, x, f.pick(*BOUNDARIES))

    def running_sum(f, x):
        return f.b.op("cumsum", x, axis=f.axis(x))

    choices = [shift_by_table, shift_by_table, choose_lines, stencil, steps.pad, running_sum]
    f.grow(choices, f.between(1, 4), draw_grid(f, SMALL_GRIDS))


def lattices(f):
    """Many grids that are rolled and joined along a first axis, as in a lattice Boltzmann step."""
    shape = draw_grid(f, SMALL_GRIDS if f.chance(0.8) else LARGE_GRIDS[:2])
    count = f.pick(4, 7, 9, 9, 13, 19)
    x = f.fresh([count, *shape], constant=0, limit=2)
    for _ in range(f.between(1, 2)):
        density = x[0] + x[count // 2] + x[-1]
        parts = [
            f.pick(x[k], x[k] + density, f.tamed(x[k] * density)).roll(f.between(-1, 1), k % 2)
            for k in range(count)
        ]
        if f.chance(0.7):
            x = f.b.op("stack", *parts, axis=0)
        else:
            pieces = [f.pick(part.reshape(1, *shape), x[: f.between(0, 2)]) for part in parts]
            x = f.b.op("concatenate", x[:count], *pieces, axis=0)
        x = f.pick(x, x, x * 2 + density)
    f.b.output(x)


def deposits(f):
    """Scatters in a row, whose indices come from the data as those of particles do."""
    f.dtypes = [f.pick("float64", "float64", "float32", "complex128", "int64", "int8")]
    rows, others = f.pick(1, 2, 7, 300), f.pick([], [], [3], [4], [2, 6], [33])
    x = f.fresh([rows, *others])
    for _ in range(f.between(1, 3)):
        count = f.pick(1, rows, 50, 700)
        positions = f.fresh([count], "int64", limit=99)
        indices = f.pick(f.indices([count], rows), f.b.map(["%", "$0", rows], positions))
        values = x if count == rows and f.chance(0.5) else f.fresh([count, *others], limit=2)
        old, x = x, f.b.op("scatter", x, indices, values, combine=f.pick("add", "add", "replace"))
        x = f.tamed(f.pick(x, x, x - old, x * 2))
        if f.chance(0.2):
            f.b.output(old)
    f.b.output(x)
