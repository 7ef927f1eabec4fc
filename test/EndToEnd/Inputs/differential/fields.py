"""Families with many fields of one shape, as a solver for reacting flow has."""

from . import steps
from .bitwise import term


def limited(f, x):
    """Each row is changed by a value of its own, as a limiter changes each face."""
    columns = x.shape[1]
    row = ["reduce", f.pick("min", "max", "sum"), [["r0", 0, columns]], ["at", 0, "i0", "r0"]]
    ends = ["-", ["at", 0, "i0", 0], ["at", 0, "i0", columns - 1]]
    bound = f.b.map(f.pick(row, ends), x, shape=f.pick(x.shape[:1], (x.shape[0], 1)))
    if f.chance(0.2):
        x = f.b.einsum("ij,ej->ei", f.fresh((columns, columns), constant=0.9, limit=1), x)
    return x - bound.reshape(x.shape[0], 1)


def many_fields(f):
    """Fields that are gathered alike share a bundle, and work on their faces moves past gathers."""
    f.dtypes = [f.pick("float64", "float64", "float32", "int32")]
    count, columns = f.pick(2, 4, 5, 7, 9), f.pick(1, 2, 3, 6)
    # The most rows have enough tiles for prefetching.
    rows = f.max_size // 4 // columns if f.max_size > 6000 else f.between(9, 70)
    matrix = f.fresh((columns, columns), constant=1, limit=1)
    fields = [f.fresh((rows, columns), constant=0, limit=2) for _ in range(count)]
    fields = [f.b.einsum("ij,ej->ei", matrix, x) for x in fields]

    nodes = f.pick(1, 2, 4)
    faces = rows - f.between(0, 2)
    elements, points = f.indices((faces, 1), rows), f.indices((faces, nodes), columns)
    back = f.indices((rows,), faces)
    mask = f.b.constant(f.numbers.random((rows, 1)) < f.pick(0.05, 0.9))
    is_limited, is_masked, is_own = (f.chance(0.5) for _ in range(3))
    repeats = f.b.constant(f.numbers.integers(0, columns, 2 * columns + 1))
    for x, other in zip(fields, f.random.sample(fields, count), strict=True):
        face = x[elements, points]
        face = (limited(f, face) if is_limited else face)[back]
        face = f.b.map(["if", "$0", "$1", 0], mask, face) if is_masked else face
        f.b.output(f.b.einsum("ej,ek->ek", face, other) if f.chance(0.8) else face)
        if is_own:
            a, b = x[:, repeats], other[:, repeats]
            f.b.output(f.b.map(["max", ["%", "$0", 5], ["*", "$1", "$0"]], a, b))


def polynomial(f, arguments):
    powers = ["$0", ["*", "$0", "$0"], ["/", 1, "$0"], term(f, arguments, 1)]
    return ["+", *(["*", power, f.random.uniform(-2, 2)] for power in powers)]


def piecewise(f):
    """Costly arms under one test get branches, and independent library calls are joined."""
    f.dtypes, f.is_bitwise = [f.pick("float64", "float64", "float32")], True
    shape = f.pick((f.between(1, 300),), (f.between(9, 70), 3))
    x, y = f.fresh(shape, constant=0), f.fresh(shape)
    if len(shape) == 2 and f.chance(0.5):
        x = x[f.indices(shape[:1], shape[0])]
    # With the outer thresholds, the lanes of most vectors agree.
    test = [f.pick("<", "<=", "!="), "$0", f.pick(-2.0, -1.0, 0.0, 1.0, 2.0)]
    total = y
    for _ in range(f.between(3, 10)):
        arms = [f.pick(*[polynomial(f, 3)] * 4, "$1") for _ in range(2)]
        if f.chance(0.15):
            arms[0] = ["if", ["<", "$1", 0.0], arms[0], polynomial(f, 3)]
        piece = f.b.map(["if", test, *arms], x, y, f.pick(y, y, total))
        total = total + piece
        if f.chance(0.2):
            f.b.output(piece)
    f.b.output(total)
    # Equal arguments give equal values, whichever other call shares the vector.
    head = f.pick(*steps.LIBRARY)
    bounded = [f.b.map(["if", ["<", ["abs", "$0"], 9], "$0", 0.3], each) for each in (x, y)]
    pairs = [f.b.concatenate(bounded, 0), f.b.concatenate(bounded[::-1], 0)]
    first, second = (f.b.map([head, "$0"], pair) for pair in pairs)
    f.b.output(first - second.roll(shape[0], 0))


def fluxes(f):
    """Much work that waits for one chain of divisions and roots, so that its loop is cut in two."""
    f.dtypes, f.is_bitwise = [f.pick("float64", "float64", "float32")], True
    shape = rows, columns = f.between(9, 70), f.pick(2, 3, 6, 10)
    own = [f.fresh(shape, constant=0) for _ in range(f.between(2, 4))]
    elements, points = f.indices((rows, 1), rows), f.indices(shape, columns)
    values = [*own, *(x[elements, points] for x in own), f.fresh((rows, 1))]
    values += [f.pick(*values) / values[-2] for _ in range(f.between(1, 3))]
    speed = f.b.map(["+", ["sqrt", ["abs", "$0"]], "$1", "$2"], *values[-3:])
    mask = f.b.constant(f.numbers.random((rows, 1)) < f.pick(0.05, 0.9))
    values += [f.b.map(["if", "$0", "$1", 0], mask, f.pick(*own)[f.indices((rows,), rows)])]
    for _ in range(f.between(2, 5)):
        total = speed
        for _ in range(f.between(6, 14)):
            a, b = f.pick(*values), f.pick(*values)
            piece = f.pick(a * b, a - b, f.b.map(["if", ["<", "$0", "$1"], "$1", 0.5], speed, a))
            total = total * 0.5 + piece * speed
        f.b.output(total)
    if f.chance(0.3):
        f.b.output(f.pick(speed, *values[len(own) :]))


def directions(f):
    """Fields meet one metric in each direction, so that unrolled copies share many loads."""
    f.dtypes = [f.pick("float64", "float64", "float32", "int64")]
    count, shape = f.between(2, 3), (f.between(9, 70), f.pick(3, 4, 10))
    metric = f.fresh((count, count, shape[0], f.pick(1, shape[1])), limit=2)
    matrix = f.fresh((count, shape[1], shape[1]), constant=1, limit=1)
    for _ in range(f.between(3, 6)):
        flux = f.b.stack([f.fresh(shape, constant=0, limit=2) for _ in range(count)], 0)
        f.b.output(f.b.einsum("rij,xrej,xej->ei", matrix, metric, flux))
