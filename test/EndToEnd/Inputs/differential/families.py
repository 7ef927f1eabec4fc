"""Kinds of program. Each fills the builder of a Fuzzer, and aims at one part of the compiler."""

import math

from choices import DTYPES

from . import steps
from .bitwise import bitwise
from .calls import call, extern
from .expressions import expressions
from .fields import directions, fluxes, many_fields, piecewise
from .fuzzer import COLUMNS, LONG, ROWS, letters, replaced
from .large import contractions, sums_along_memory, thin_products, transposes, wavefronts
from .steps import arithmetic, face_gather, for_each_field, matrix_product, reshape, roll
from .structured import (
    chosen_sums,
    common_terms,
    flat_grids,
    grids,
    joins,
    kronecker_products,
    layer_loops,
    patches,
    repeats,
    seams,
    sparse_matrices,
    tensors,
)
from .volumes import deposits, finite_volumes, halos, lattices


def length(f):
    """Short programs find the most for their time, but some faults need long ones."""
    return f.pick(1, 2, 2, 3, 3, 3, 4, 5) if f.chance(0.96) else f.between(8, 16)


def usual_dtype(f):
    return [f.pick(*["float64"] * 4, "float32", "int64", "int32", "complex128")]


def mesh_shape(f):
    columns = f.pick(*COLUMNS)
    return min(f.pick(*ROWS), f.max_size // columns), columns


def anything(f):
    """Every kind of node, in any shape and dtype."""
    f.dtypes = f.random.sample(DTYPES, f.pick(1, 1, 2, 3))
    f.grow([*steps.ALL, call, call], length(f))


def kernels(f):
    f.dtypes = [f.pick("float64", "float64", "float32", "int32", "int64")]
    f.grow([*[extern] * 3, arithmetic, roll, steps.update, matrix_product], f.between(2, 4))


def split_faces(f, x):
    if len(x.shape) == 2 and x.shape[0] % 4 == 0:
        faces = x.reshape(4, x.shape[0] // 4, x.shape[1])
        return f.b.einsum("ifj,fej->ei", f.fresh((10, 4, x.shape[1]), constant=0.9), faces)


def meshes(f):
    """Narrow rows that are gathered, masked, reshaped and multiplied by small matrices."""
    f.dtypes = usual_dtype(f)
    choices = [*steps.GATHERS, *[arithmetic, face_gather, split_faces] * 3, for_each_field]
    choices += [matrix_product, matrix_product, reshape, steps.stack, steps.reduce]
    f.grow(choices, length(f), mesh_shape(f))


def stencils(f):
    """Shifted reads along long axes, whose edges and interior get different code."""
    f.dtypes = usual_dtype(f)
    choices = [arithmetic, steps.concatenate, steps.difference, steps.index_arithmetic]
    choices += [steps.pad, steps.pad, roll, roll, steps.subscript]
    outer = f.pick([], [5], [3, 4])
    last = min(f.pick(*LONG), f.max_size // math.prod(outer) - 30) + f.between(-3, 3)
    f.grow(choices, length(f), [*outer, last])


def reductions(f):
    """Nested, side by side, with ragged bounds, and long enough to be split."""
    f.dtypes = usual_dtype(f)
    if f.chance(0.95):
        choices = [*steps.REDUCTIONS, steps.reduce, steps.reduce_twice, arithmetic]
        choices += [steps.broadcast, steps.transpose]
        return f.grow(choices, f.between(1, 3))
    f.dtypes, long = ["float64"], f.between(70_000, 100_000)
    shape = f.pick((long,), (3, long), (long, 2), (301, 517))
    f.b.output(f.pick(steps.reduce, steps.contract)(f, f.fresh(shape, constant=0)))


def einsums(f):
    """Of 1 to 10 operands, with diagonals, broadcasts and empty axes."""
    extents = {letter: f.pick(1, 2, 3, 4, 5, 10) for letter in "abcde"}
    extents["a"] = f.pick(0, 7, 19, 35, 35, 70, 130, 300)
    extents["b"] = f.pick(extents["b"], 20, 33, 67)
    if math.prod(extents.values()) > 10 * f.max_size:
        extents["c"] = extents["d"] = extents["e"] = 2
    count = f.pick(1, 2, 2, 2, 2, 3, 3, 4, f.between(5, 10))
    f.dtypes = f.pick(["float64"], ["float64", "int32"], ["int64"], ["complex128"])
    if count < 3:
        f.dtypes = f.pick(f.dtypes, f.random.sample(DTYPES, f.between(1, 2)))
    terms, operands = [], []
    for _ in range(count):
        choose = f.random.choices if f.chance(0.2) else f.random.sample
        term = choose("abcde", k=f.pick(0, 1, 2, 2, 2, 3, 3))
        shape = [1 if term.count(k) == 1 and f.chance(0.12) else extents[k] for k in term]
        if math.prod(shape) > f.max_size:
            term, shape = [], []
        terms.append("".join(term))
        operands.append(f.fresh(shape, limit=3))
    used = sorted(set("".join(terms)))
    result = "".join(f.random.sample(used, f.between(0, min(3, len(used)))))
    f.b.output(f.b.einsum(f"{','.join(terms)}->{result}", *operands))


def products(f):
    """Products of one form, which are batched, added up, or folded into a later matrix."""
    f.dtypes = usual_dtype(f)
    (rows, depth), width = mesh_shape(f), f.pick(1, 2, 3, 5, 6, 7, 8, 9, 15, 17, 33)
    spec, matrix_shape, shape = f.pick(
        *[("ij,ej->ei", (width, depth), (rows, depth))] * 4,
        ("ji,ej->ei", (depth, width), (rows, depth)),
        ("ij,je->ie", (width, depth), (depth, rows)),
        ("j,ej->e", (depth,), (rows, depth)),
        ("ij,j->i", (width, 133), (133,)),
    )
    matrices, fields = (
        [f.fresh(each, constant=constant, limit=2) for _ in range(f.pick(1, 2, 3))]
        for each, constant in [(matrix_shape, f.pick(0, 1, 1)), (shape, 0.05)]
    )
    terms = []
    for _ in range(f.pick(1, 2, 2, 3, 4, 5)):
        field = f.pick(*fields)
        terms.append(f.b.einsum(spec, f.pick(*matrices), f.pick(field, field, field + 1)))
    total = terms[0]
    for term in terms[1:]:
        scale = f.pick(2, -1, f.fresh((*term.shape[:-1], 1), limit=2))
        total = f.pick(total + term, total - term, total * scale + term)
    if spec.endswith("ei") and f.chance(0.5) and f.dtypes != ["float32"]:
        mass = f.fresh((width, width), constant=0.9, limit=2)
        total = f.b.einsum(f.pick("ij,ej->ei", "ji,ej->ei"), mass, total)
    for result in [total, *(term for term in terms if f.chance(0.25))]:
        f.b.output(result)


def panels(f):
    """Products that are large enough to be packed, and summed slice by slice."""
    f.dtypes = f.pick(["float64"], ["float64"], ["float32"], ["int8", "float64"], ["int64"])
    extents = {"i": f.between(64, 200), "j": f.between(64, 100), "k": f.between(260, 800)}
    left, right, result = (f.pick(term, term, term[::-1]) for term in ("ik", "kj", "ij"))
    a, b = (f.fresh([extents[k] for k in term], constant=0.1) for term in (left, right))
    product = f.b.einsum(f"{left},{right}->{result}", f.pick(a, a + 1), b)
    f.b.output(f.pick(product, product * 2))


def linear(f):
    """A matrix after a sum of products, which folds into theirs unless one detail forbids it."""
    f.dtypes, n = ["float64"], f.pick(2, 3, 6, 10)
    shape = f.pick((f.pick(*ROWS[:5]), n), (n, n), (9, n, n))
    axes = [axis for axis, extent in enumerate(shape) if extent == n]
    usual, last = f.pick(*axes), len(shape) - 1
    matrices = [f.fresh((n, n), constant=0.97, limit=2) for _ in range(2)]

    def apply(x):
        spec = letters(x)
        summed = spec[usual if f.chance(0.9) else f.pick(*axes)]
        matrix = f.pick(f"z{summed}", f"{summed}z")
        return f.b.einsum(f"{matrix},{spec}->{spec.replace(summed, 'z')}", f.pick(*matrices), x)

    values = [apply(f.fresh(shape, constant=0))]
    for _ in range(f.between(0, 2)):
        x, other = values[-1], apply(f.fresh(shape, constant=0))
        scale = f.fresh(replaced(shape, usual, 1), limit=2)
        swapped = other.transpose(*range(last - 1), last, last - 1) if shape[-2] == n else other
        harmless = f.pick(x + other, x * scale - other, -x, apply(x))
        harmful = f.pick(x * other, x + 1, x - swapped, x * f.fresh(shape), x + scale)
        values += [other, harmless if f.chance(0.75) else harmful]
    f.b.output(apply(values[-1]))
    if f.chance(0.4):
        x = f.pick(*values)
        f.b.output(f.pick(x, x * 2, apply(x)))


def neighbours(f, x):
    rows, columns = x.shape
    if f.chance(0.3):
        return x.roll(f.pick(1, -20), f.pick(0, 0, 1))
    if f.chance(0.5):
        return x[f.indices((rows,), rows)]
    picked = x[f.indices((rows, 1), rows), f.indices(f.pick((columns,), x.shape), columns)]
    mask = f.b.constant(f.numbers.random((rows, 1)) < f.pick(0.02, 0.7))
    return f.pick(picked, f.b.map(["if", "$0", "$1", 0], mask, picked))


def derivative(f, x):
    matrix = f.fresh(x.shape[1:] * 2, constant=0.8, limit=1)
    return f.b.einsum("ij,ej->ei", matrix, x) + f.like(x.shape)


def exchange(f, x):
    return derivative(f, neighbours(f, x)) - x


def time_steps(f):
    """Many groups over one shape, so that values are recomputed and buffers reused."""
    f.dtypes = usual_dtype(f)
    columns = f.pick(3, 4, 10, 20)
    # The most rows have enough tiles for prefetching and for threads.
    rows = f.max_size // columns - f.between(0, 20) if f.chance(0.3) else f.between(17, 70)
    choices = [arithmetic, arithmetic, neighbours, derivative, exchange, exchange]
    f.grow(choices, length(f) + 1, (rows, columns))


def schedules(f):
    """Early values are read late, so that maps move up, groups split and results go in place."""
    f.dtypes = ["int64"]  # They wrap, and so stay exact.
    columns = f.pick(3, 3, 10)
    rows = min(f.max_size, 34_000) // columns - f.between(0, 30)
    table = f.b.constant(f.numbers.permutation(rows))
    matrix = f.fresh((columns, columns), constant=1)
    x = f.fresh((rows, columns), constant=0)
    values, sums, norm = [x], [x] * f.between(1, 3), f.fresh((), constant=0)
    for _ in range(f.between(2, 4)):
        slope = f.b.einsum("ij,ej->ei", matrix, (x[table] if f.chance(0.7) else x.roll(1, 0)) - x)
        x = f.pick(*values) + slope * 3
        values += [x, slope]
        for k in f.random.sample(range(len(sums)), f.between(0, len(sums))):
            term = f.pick(slope, slope, x, *sums, f.pick(*values))
            sums[k] = f.pick(sums[k] * 5 + term, term - sums[k] * slope)
        if f.chance(0.3):
            norm = norm * 3 + f.b.einsum("ej,ej->", slope, f.pick(*values))
        if f.chance(0.15):
            f.b.output(f.pick(*sums) + slope)
    last = f.b.einsum("ij,ej->ei", matrix, x[table])
    for result in [*(total + last for total in sums), norm + 1]:
        f.b.output(result)


def accumulators(f):
    """Several arrays cross each barrier, so that a kernel's results take over their buffers."""
    f.dtypes = ["int64"]
    shape = f.between(17, 70), f.pick(2, 3, 5)
    table, matrix = f.indices(shape[:1], shape[0]), f.fresh(shape[1:] * 2, constant=1)

    def product(x):
        return f.b.einsum("ij,ej->ei", matrix, x)

    live = [product(f.fresh(shape, constant=0)) for _ in range(f.between(2, 3))]
    for _ in range(f.between(2, 3)):
        slope = product(sum(live[1:], live[0])[table])
        # A quotient is too dear to be computed again.
        live = [f.b.map(["//", ["*", "$0", "$1"], ["|", "$1", 1]], slope, x) for x in live]
        live = [f.pick(x, x + f.pick(*live), x - slope) for x in f.random.sample(live, len(live))]
    f.b.output(sum(live[1:], live[0] * 3))


def states(f):
    """States that are kept, swapped, shared, reset and updated."""
    f.dtypes = [f.pick("int64", "int64", "float64")]
    shape = f.pick((5,), (19, 3), (3, 300), (67, 10))
    own = [f.fresh(shape, constant=0) for _ in range(f.between(1, 4))]
    f.pool = [f.fresh(shape, constant=1), *own]
    for _ in range(f.between(0, 4)):
        step = f.pick(arithmetic, roll, steps.normalize, steps.add_step, *[steps.update] * 4)
        f.pool.append(step(f, f.recent()))
    for state in own:
        f.b.state(state, f.recent() if f.chance(0.7) else f.pick(*own))
    if f.chance(0.5):
        f.b.output(f.pick(*f.pool))


# How often each is drawn.
FAMILIES = {anything: 32, meshes: 13, stencils: 8, reductions: 8, einsums: 7, products: 9}
FAMILIES |= {expressions: 8, time_steps: 5, schedules: 2, states: 7}
FAMILIES |= {many_fields: 4, piecewise: 3, fluxes: 2, directions: 1}
FAMILIES |= {linear: 5, accumulators: 3, kernels: 1, panels: 1, bitwise: 25}
FAMILIES |= {grids: 10, seams: 2, joins: 4, sparse_matrices: 3, chosen_sums: 3, repeats: 2}
FAMILIES |= {tensors: 0.5, patches: 1.5, wavefronts: 0.7, contractions: 0.5, transposes: 1}
FAMILIES |= {thin_products: 2, sums_along_memory: 4, finite_volumes: 1.5, halos: 4, lattices: 1.5}
FAMILIES |= {deposits: 4, kronecker_products: 1, common_terms: 2, layer_loops: 3, flat_grids: 3}
