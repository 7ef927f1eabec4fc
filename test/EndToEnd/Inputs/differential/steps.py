"""What a Fuzzer may do with an array. A step gives None where it does not apply."""

import math

import numpy as np

from .fuzzer import COLUMNS, letters, magnitude, own_indices, replaced

LIBRARY = ["sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]
LIBRARY += ["exp", "log", "log10"]


def arithmetic(f, x):
    shape = [1 if f.chance(0.15) else n for n in x.shape][f.pick(0, 0, 0, 1) :]
    a, b = f.pick(("$0", "$1"), ("$1", "$0"))
    expr = f.pick(
        ["+", a, b],
        ["+", a, ["*", b, 2]],
        ["+", ["*", a, b], 1],
        ["+", ["*", a, 1], 0, ["neg", ["*", b, 3]]],
        [f.pick("min", "max"), a, b],
        ["if", [f.pick("<", "<=", "!="), a, b], a, ["*", b, 2]],
        ["-", ["*", a, 1], ["%", f.pick(1, *own_indices(x)), 5]],
    )
    return f.b.map(expr, x, f.like(shape))


def convert(f, x):
    if x.value.dtype.kind == "c":
        return f.b.map([f.pick("real", "imag", "conj"), "$0"], x)
    dtype = f.pick(*f.dtypes)
    return f.b.map(["abs", "$0"] if dtype[0] == "u" else "$0", x, dtype=dtype)


def promote(f, x):
    """One operator between any two dtypes."""
    head = f.pick("+", "-", "*", "//", "%", "&", "|", "^", "and", "or", "==", "<", ">=", "max")
    a, b = f.random.sample(["$0", "$1"], 2)
    if head in ("//", "%"):
        b = ["+", b, ["==", b, 0]]
    return f.b.map([head, a, b], x, f.like(x.shape))


def library(f, x):
    """Rounds a function of eight arguments, at none of which it is near the rounding's edge."""
    whole = ["&", ["cast", "int64", ["real", "$0"]], 7]
    dtype = f.pick("float32", "float64", "float64", "complex128")
    a = ["cast", dtype, ["+", ["*", whole, 0.125], 0.0625]]
    power = ["**", a, f.pick(2, 3, 7, -1, -2, 0.5, 1.7)]
    forms = [[f.pick(*LIBRARY), a]] * 4 + [power, ["/", 1, a]]
    value = f.pick(*forms, ["atan2", ["abs", a], 0.4])
    rounded = ["cast", "int32", ["+", ["*", ["real", value], 4], 0.37]]
    if magnitude(x.value) < 2**31:
        return f.b.map(rounded, x, dtype=x.value.dtype if x.value.dtype.kind != "u" else None)


def divide(f, x):
    """Quotients that may share a reciprocal. Those by zero are infinite or NaN."""
    if x.value.dtype.kind in "if":
        divisor = ["cast", "float64", ["&", ["cast", "int64", ["real", "$1"]], 7]]
        quotients = [["abs", ["/", ["+", "$0", k], divisor]] for k in range(f.between(1, 5))]
        capped = [["if", ["isnan", q], 2, ["min", q, 9]] for q in quotients]
        expr = ["+", 0, *(["cast", "int32", ["+", q, 0.07]] for q in capped)]
        return f.b.map(expr, x, f.like(x.shape), dtype=x.value.dtype)


def add_step(f, x):
    return f.b.map(["+", "$0", "$1"], x, f.b.step(), dtype=x.value.dtype)


def broadcast(f, x):
    if len(x.shape) < 5 and x.value.size < 3000:
        shape = [f.pick(1, 3, 10, 19) if n == 1 and x.value.size < 30 else n for n in x.shape[-2:]]
        return f.b.map("$0", x, shape=[f.between(1, 5), *x.shape[:-2], *shape])


def roll(f, x):
    if x.shape:
        rolled = x.roll(f.pick(1, -1, 2, -3, 17, f.between(-5000, 5000)), f.axis(x))
        return f.b.map(["+", "$0", ["*", "$1", 2]], x, rolled) if f.chance(0.5) else rolled


def transpose(f, x):
    return x.transpose(*f.random.sample(range(len(x.shape)), len(x.shape)))


def reshape(f, x):
    shape = list(x.shape)
    for _ in range(f.between(1, 2)):
        k = f.pick(0, f.between(0, len(shape)))
        if k + 1 < len(shape) and f.chance(0.5):
            shape[k : k + 2] = [shape[k] * shape[k + 1]]
        elif k < len(shape) < 6:
            factor = f.pick(1, *(d for d in range(2, 40) if shape[k] % d == 0))
            shape[k : k + 1] = [factor, shape[k] // factor][:: f.pick(1, 1, -1)]
    return x.reshape(*shape, order=f.pick("C", "C", "C", "F"))


def any_slice(f, n):
    def end():
        return f.pick(None, f.between(-n - 1, n + 1))

    plain = [slice(None)] * 4 + [slice(1, None), slice(None, -1), slice(2, -2)]
    strided = [slice(None, None, -1), slice(f.between(0, 1), None, 2)]
    single = [f.between(-n, n - 1)] * 2 if n else []
    return f.pick(*plain, *strided, *single, slice(end(), end(), f.pick(1, 3, -2)))


def subscript(f, x):
    return x[tuple(any_slice(f, n) for n in x.shape)]


def difference(f, x):
    if x.shape:
        before, gap = [slice(None)] * f.axis(x), f.between(1, 3)
        return f.b.map(["-", ["*", "$0", 1], "$1"], x[*before, gap:], x[*before, :-gap])


def pad(f, x):
    if not x.shape:
        return None
    axis, before, after = f.axis(x), f.pick(0, 1, 2, 20), f.pick(0, 1, 3)
    i, n = f"i{axis}", x.shape[axis]
    read = ["at", 0, *replaced(own_indices(x), axis, ["-", i, before])]
    expr = f.pick(
        ["if", ["and", [">=", i, before], ["<", i, before + n]], read, 3],
        ["if", ["<", i, before], 1, ["if", [">=", i, before + n], 2, read]],
    )
    if n and f.chance(0.3):
        nearest = ["min", ["max", ["-", i, before], 0], n - 1]
        expr = ["at", 0, *replaced(own_indices(x), axis, nearest)]
    return f.b.map(expr, x, shape=replaced(x.shape, axis, before + n + after))


def index_arithmetic(f, x):
    if not x.shape or not x.value.size:
        return None

    def index(depth):
        if depth == 0:
            return f.pick(*own_indices(x), f.between(-9, 9))
        a, k = index(depth - 1), f.pick(2, 3, 4, 6, -2, *x.shape)
        return f.pick(
            [f.pick("+", "-", "min", "max"), a, index(depth - 1)],
            ["+", ["*", a, k], index(depth - 1)],
            [f.pick("//", "%", "+"), a, k],
            ["if", [f.pick("<", "==", ">="), a, k], index(depth - 1), a],
        )

    axis = f.axis(x)
    position = ["%", index(f.between(1, 3)), x.shape[axis]]
    return f.b.map(["at", 0, *replaced(own_indices(x), axis, position)], x)


def concatenate(f, x):
    if not x.shape or x.value.size > f.max_size / 2:
        return None
    axis = f.axis(x)
    extents = [f.pick(0, 1, 2, 9, x.shape[axis]) for _ in range(f.pick(1, 1, 2, 3, 12))]
    shapes = [replaced(x.shape, axis, n) for n in extents]
    if sum(map(math.prod, shapes)) < f.max_size:
        parts = [x, *map(f.like, shapes)]
        return f.b.concatenate(f.random.sample(parts, len(parts)), axis)


def stack(f, x):
    layers = f.pick(0, 1, 2, 2, 3, 20)
    if len(x.shape) < 6 and x.value.size * layers < f.max_size:
        axis = f.pick(0, f.between(0, len(x.shape)))
        return f.b.stack([x, *(f.like(x.shape) for _ in range(layers))], axis)


def gather(f, x):
    if not x.shape or not x.value.size or len(x.shape) > 4:
        return None
    rows = f.pick(x.shape[0], 4 * f.between(1, 40), f.between(1, 300))
    columns = f.pick(*COLUMNS[:7])
    tables = f.pick([(rows,)], [(rows,)], [()], [(rows, 1), (rows, columns)], [(rows, columns)])
    if len(tables) == 2 and f.chance(0.3):
        tables[1] = f.pick((columns,), (1, columns))
    tables = tables[: len(x.shape)]
    axes = (
        range(len(tables)) if f.chance(0.6) else f.random.sample(range(x.value.ndim), len(tables))
    )
    key = [slice(None) if f.chance(0.85) else any_slice(f, n) for n in x.shape]
    kept = x.value.size // math.prod(x.shape[axis] for axis in axes)
    if kept * math.prod(np.broadcast_shapes(*tables)) > f.max_size:
        return None
    for axis, shape in zip(axes, tables, strict=True):
        key[axis] = f.indices(shape, x.shape[axis])
    return x[tuple(key)]


def face_gather(f, x):
    """As a DG code moves values between volume and faces: by element, then by a node pattern."""
    if len(x.shape) != 2 or not x.value.size:
        return None
    rows, columns = f.pick(x.shape[0], 4 * f.between(1, 60)), f.pick(x.shape[1], 3, 6, 10)
    total = None
    for _ in range(f.pick(1, 1, 2)):
        patterns = f.indices((4, columns), x.shape[1])
        part = x[f.indices((rows, 1), x.shape[0]), patterns[f.indices((rows,), 4)]]
        if f.chance(0.7):
            shape = f.pick((rows, 1), (rows, 1), (rows, columns), (columns,))
            mask = f.given(f.numbers.random(shape) < f.pick(0, 0.1, 0.5, 0.9, 1), 0.85)
            expr = f.pick(*[["if", "$0", "$1", 0]] * 3, ["if", "$0", 2, "$1"])
            part = f.b.map(expr, mask, part)
        total = part if total is None else total + part
    return total


def computed_gather(f, x):
    """The indices are known only in the run."""
    if x.shape and x.value.size:
        source = f.fresh((f.pick(x.shape[0], 5, 33),), "int32", constant=0.1, limit=1000)
        return x[f.b.map(["%", ["*", "$0", 3], x.shape[0]], source)]


def masked_read(f, x):
    """The table holds -1 where nothing is to be read."""
    if x.shape and x.value.size:
        table = f.given(f.numbers.integers(-1, x.shape[0], f.between(1, 70)), 0.6)
        row = ["at", 1, "i0"]
        expr = ["if", [">=", row, 0], ["at", 0, row, *own_indices(x)[1:]], 0]
        if x.value.size // x.shape[0] * table.value.size < f.max_size:
            return f.b.map(expr, x, table, shape=table.shape + x.shape[1:])


def matrix_product(f, x):
    if not x.shape:
        return None
    axis, n = f.pick(len(x.shape) - 1, f.axis(x)), f.pick(*COLUMNS)
    if max(x.shape[axis], math.prod(replaced(x.shape, axis, 1))) * n > f.max_size:
        return None
    spec, summed = letters(x), letters(x)[axis]
    result, matrix = spec.replace(summed, "z"), f.fresh((n, x.shape[axis]), constant=0.7)
    if f.chance(0.6):
        return f.b.einsum(f"z{summed},{spec}->{result}", matrix, x)
    weights = f.fresh(replaced(x.shape, axis, 1), limit=2)
    if len(x.shape) > 2 and axis > 0 and x.shape[0] < 6:
        matrices = f.fresh((x.shape[0], n, x.shape[axis]), constant=0.7)
        return f.b.einsum(f"{spec},az{summed},{spec}->{result[1:]}", weights, matrices, x)
    return f.b.einsum(f"{spec},z{summed},{spec}->{result}", weights, matrix, x)


def contract(f, x):
    kept = "".join(f.random.sample(letters(x), f.between(0, len(x.shape))))
    if f.chance(0.5):
        return f.b.einsum(f"{letters(x)}->{kept}", x)
    return f.b.einsum(f"{letters(x)},{letters(x)}->{kept}", x, f.like(x.shape))


def reduce(f, x):
    if not x.shape or not x.value.size:
        return None
    axes = f.random.sample(range(len(x.shape)), min(len(x.shape), f.pick(1, 1, 1, 2, 3)))
    kept = [axis for axis in range(len(x.shape)) if axis not in axes]
    at = [f"r{axes.index(k)}" if k in axes else f"i{kept.index(k)}" for k in range(len(x.shape))]
    a, b = ["at", 0, *at], ["at", 1, *at]

    def reduction():
        bounds = [[f"r{k}", f.pick(0, 0, x.shape[n] // 3), x.shape[n]] for k, n in enumerate(axes)]
        kind = f.pick("sum", "sum", "sum", "max", "min", "any", "all", "prod")
        body = f.pick(a, ["*", a, b], ["+", a, ["%", "r0", 3]])
        if kind in ("min", "max") and f.chance(0.5):
            # Among many small numbers, a lost one would not change the extreme.
            body = ["+", a, ["*", "r0", f.pick(9, -9)]]
        if kind == "prod":
            body = ["if", ["<", a, b], -1, 1]
        if len(bounds) > 1 and f.chance(0.5):
            inner = ["reduce", f.pick("max", "min", kind), bounds[1:], body]
            return ["reduce", kind, bounds[:1], f.pick(inner, ["*", inner, -1])]
        return ["reduce", kind, bounds, body]

    expr = reduction() if f.chance(0.6) else ["+", reduction(), ["*", reduction(), 2]]
    return f.b.map(expr, x, f.like(x.shape), shape=[x.shape[axis] for axis in kept])


def reduce_twice(f, x):
    """One reduction is the whole body of another, which is mostly of another kind."""
    if len(x.shape) > 1 and x.value.size:
        axes = f.random.sample(range(len(x.shape)), 2)
        kept = [axis for axis in range(len(x.shape)) if axis not in axes]
        names = {axis: f"i{k}" for k, axis in enumerate(kept)} | {axes[0]: "r0", axes[1]: "r1"}
        expr = ["at", 0, *(names[axis] for axis in range(len(x.shape)))]
        for axis in axes:
            expr = ["reduce", f.pick("sum", "min", "max"), [[names[axis], 0, x.shape[axis]]], expr]
        return f.b.map(expr, x, shape=[x.shape[axis] for axis in kept])


def normalize(f, x):
    """One reduction feeds another, and both are broadcast again."""
    if x.shape and x.value.size:
        axis = f.axis(x)

        def over(kind, name, body):
            element = ["at", 0, *replaced(own_indices(x), axis, name)]
            return ["reduce", kind, [[name, 0, x.shape[axis]]], body(element)]

        peak = over("max", "r1", lambda element: ["*", element, 1])
        total = over("sum", "r0", lambda element: ["-", element, peak])
        return f.b.map(["+", "$0", f.pick(peak, total, ["+", peak, total])], x)


def ragged_sum(f, x):
    if not x.shape or not x.value.size or x.value.size * max(x.shape) > 50 * f.max_size:
        return None
    axis, other = f.axis(x), f.axis(x)
    n, i = x.shape[axis], f"i{other}"
    ends = f.given(f.numbers.integers(0, n + 1, (2, x.shape[other])))
    bounds = f.pick(
        [0, ["min", ["+", i, 1], n]],
        [["max", ["-", i, 2], 0], ["min", ["+", i, 3], n]],
        [i, n],
        [["at", 1, 0, i], ["at", 1, 1, i]],
        [0, ["at", 1, 1, 0]],
    )
    element = ["at", 0, *replaced(own_indices(x), axis, "r0")]
    return f.b.map(["reduce", "sum", [["r0", *bounds]], element], x, ends, shape=x.shape)


def sparse_product(f, x):
    if x.shape and 0 < x.value.size < 300 * x.shape[0]:
        starts = np.cumsum([0, *f.numbers.integers(0, f.pick(2, 5, 40), f.between(1, 70))])
        count = (int(starts[-1]),)
        columns = f.indices(count, x.shape[0], wraps=False)
        return f.b.op("csr_matmul", f.fresh(count, x.value.dtype), columns, f.given(starts), x)


def update(f, x):
    if x.shape:
        axis = f.axis(x)
        n = f.pick(min(1, x.shape[axis]), f.between(0, x.shape[axis]))
        start = f.given(np.int64(f.between(0, x.shape[axis] - n)))
        if f.chance(0.3):
            start = f.b.map(["%", ["+", "$0", "$1"], x.shape[axis] - n + 1], start, f.b.step())
        rows = f.fresh(replaced(x.shape, axis, n), x.value.dtype)
        if f.chance(0.4):
            rows = x[*[slice(None)] * axis, :n]
        return f.b.op("update", x, rows, start, axis=axis)


def for_each_field(f, x):
    """The same steps, with equal tables and matrices, on several arrays."""
    fields = [x, *(f.like(x.shape) for _ in range(f.between(1, 3)))]
    for _ in range(f.between(1, 3)):
        step = f.pick(*GATHERS, face_gather, arithmetic, matrix_product, reshape, roll, contract)
        start = f.random.getstate(), f.numbers.bit_generator.state
        results = []
        for field in fields:
            f.random.setstate(start[0])
            f.numbers.bit_generator.state = start[1]
            results.append(step(f, field))
        if None not in results and results[0].value.size <= f.max_size:
            fields = list(map(f.tamed, results))
    return f.b.map(["+", *(["*", f"${k}", k + 1] for k in range(len(fields)))], *fields)


MOVES = [broadcast, roll, transpose, reshape, subscript, pad, index_arithmetic, concatenate, stack]
GATHERS = [gather, face_gather, masked_read, computed_gather]
REDUCTIONS = [contract, reduce, reduce_twice, normalize, ragged_sum, sparse_product, matrix_product]
ALL = [*MOVES, *GATHERS, *REDUCTIONS, *[arithmetic] * 5, convert, difference, update]
ALL += [for_each_field, promote, promote, library, divide, add_step]
