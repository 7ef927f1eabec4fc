"""Programs on arbitrary floats, whose results must have NumPy's very bits."""

import numpy as np

from . import steps
from .fuzzer import own_indices, replaced

LITERALS = [0, 0.0, -0.0, 0.0, 1, -1, 2, 0.5, 0.25, 3, 0.1, -1.7, 1e-30]


def term(f, count, depth):
    if depth == 0:
        return f"${f.random.randrange(count)}"
    a, b, c = (term(f, count, f.between(0, depth - 1)) for _ in range(3))
    head, literal = f.pick("+", "-", "*", "/"), f.pick(*LITERALS)
    return f.pick(
        [head, a, b],
        [head, a, b],
        [head, a, literal],
        [head, literal, a],
        [f.pick("+", "-"), ["*", a, b], f.pick(c, ["*", b, a], ["*", c, b])],
        [f.pick("neg", "abs", "sqrt"), a],
        ["**", a, f.pick(2, -1, 0.5)],
        ["if", [f.pick("<", "<=", "==", "!="), a, b], f.pick(a, literal), c],
        ["cast", f.pick("float32", "float64"), a],
    )


def formula(f, x):
    shapes = [[1 if f.chance(0.1) else n for n in x.shape] for _ in range(f.between(0, 2))]
    return f.b.map(term(f, len(shapes) + 1, f.between(1, 3)), x, *map(f.like, shapes))


def quotients(f, x):
    """Enough of them to share a reciprocal."""
    expr = ["+", *(["/", term(f, 2, f.between(0, 1)), "$2"] for _ in range(f.between(3, 6)))]
    return f.b.map(expr, x, f.like(x.shape), f.like(x.shape))


def from_integers(f, x):
    dtype = np.dtype(f.pick("int32", "int64", "uint32", "uint64"))
    limits = np.iinfo(dtype)
    whole = f.numbers.integers(limits.min, limits.max, x.shape, dtype)
    return f.b.map(["*", ["cast", x.value.dtype.name, "$1"], "$0"], x, f.given(whole))


def gap_to_extreme(f, x):
    """The value is read both inside a reduction and outside it."""
    if x.shape and x.value.size:
        axis = f.axis(x)
        element = ["at", 0, *replaced(own_indices(x), axis, "r0")]
        # Adding zero hides which of two zeros is the extreme.
        extreme = ["+", ["reduce", f.pick("min", "max"), [["r0", 0, x.shape[axis]]], element], 0.0]
        return f.b.map(extreme, x, shape=replaced(x.shape, axis, 1)) - x


def jump_of_equal_states(f, x):
    """NumPy's bits are not asked of a library function or a sum, but equal arguments give equal
    values, whichever lane, kernel or branch computes them."""
    if not x.shape or not 0 < x.value.size < f.max_size / 2:
        return None
    bounded = f.b.map(["if", ["<", ["abs", "$0"], 9], "$0", 0.3], x)
    axis = f.axis(x)
    twice = f.b.concatenate([bounded, bounded], axis)
    short_sum = ["reduce", "sum", [["r0", 1, f.between(2, 7)]], ["*", "$0", ["/", "$0", "r0"]]]
    power = ["**", ["abs", "$0"], f.pick(3, 4, 1.7)]
    y = f.b.map(f.pick([f.pick(*steps.LIBRARY), "$0"], power, short_sum), twice)
    before, n = [slice(None)] * axis, x.shape[axis]
    jump = f.pick(y - y.roll(n, axis), y[*before, :n] - y[*before, n:])
    return f.b.map(["+", "$0", "$1"], jump, f.like(jump.shape), dtype=x.value.dtype)


def bitwise(f):
    """Elementwise arithmetic, among the moves that decide what is inlined, stored or repeated."""
    f.dtypes, f.is_bitwise = f.pick(["float64"], ["float64"], ["float32"]), True
    choices = [*[formula] * 10, quotients, from_integers, gap_to_extreme, jump_of_equal_states]
    choices += [*steps.MOVES, *steps.GATHERS, steps.difference, steps.roll, steps.update]
    f.grow(choices, f.between(2, 9))
