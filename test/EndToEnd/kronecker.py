# RUN: python3 %s %t
"""A dense Kronecker product is applied factor by factor, but only if every entry agrees."""

from functools import reduce

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import check, execute, plan

ROWS = 70
random = np.random.default_rng(0)


def kronecker(rows, columns, count=3):
    return reduce(np.kron, random.uniform(-1, 1, (count, rows, columns)))


def product(spec, matrix, values):
    builder = Builder()
    builder.output(builder.einsum(spec, builder.constant(matrix), builder.input(values)), "y")
    return builder


def is_factorized(report, matrix):
    return report["flops"] < matrix.size * ROWS


for k, (spec, layers, shape) in enumerate(
    [
        ("ij,ej->ei", 0, (6, 4, 3)),
        ("ij,je->ie", 0, (5, 7, 2)),
        ("ji,ej->ei", 0, (4, 6, 3)),
        ("rji,rej->ei", 2, (7, 6, 2)),
        ("rij,ej->rei", 3, (3, 5, 3)),
        ("rij,rej->ei", 2, (9, 6, 2)),
        ("rij,erj->eri", 2, (4, 4, 3)),
    ]
):
    matrix = np.stack([kronecker(*shape) for _ in range(layers)]) if layers else kronecker(*shape)
    extents = {"e": ROWS, "r": layers, "j": matrix.shape[spec.split(",")[0].index("j")]}
    values = random.uniform(-1, 1, [extents[axis] for axis in spec.split(",")[1].split("-")[0]])
    for dtype, tolerance in ("float64", 1e-14), ("float32", 1e-5):
        builder = product(spec, matrix.astype(dtype), values.astype(dtype))
        report = check(builder, "--cpu", CPUS[k % len(CPUS)], tolerance=tolerance)
        assert is_factorized(report, matrix), (spec, dtype)

# A NaN or an infinity spoils its whole row, even through the zeros of a factor.
factors = random.uniform(1, 2, (3, 5, 4))
factors[1, 2, 3] = 0
matrix, values = reduce(np.kron, factors), random.uniform(-1, 1, (ROWS, 64))
values[3, 15], values[9, 63] = np.nan, np.inf
assert is_factorized(plan(product("ij,ej->ei", matrix, values)), matrix)
is_finite = np.isfinite(execute()["y"])
assert not is_finite[[3, 9]].any() and is_finite.sum() == (ROWS - 2) * 125

# No partial sum overflows or underflows where the terms as written do not.
for scale in 1e-300, 1e300:
    values = np.full((ROWS, 64), 1e307 if scale < 1 else 1e-303)
    report = check(product("ij,ej->ei", matrix * scale, values), tolerance=1e-13)
    assert is_factorized(report, matrix)

uneven = np.ones((4, 4)) * [1 / 51, 1, 1, 1]
uneven = reduce(np.kron, [uneven, uneven, np.full((4, 4), 1e5)])
values = np.zeros((ROWS, 64))
values[:, 0] = 1e306
assert is_factorized(check(product("ij,ej->ei", uneven, values), tolerance=1e-13), uneven)
uneven = np.kron(factors[0] * [1, 1, 1, 1e-200], np.kron(*factors[1:])) * 1e100
values = np.full((ROWS, 64), 1.0)
values[:, 48:] = 1e300
check(product("ij,ej->ei", uneven, values), tolerance=1e-13)

# Whole numbers stay exact, whether or not the factors that are found for them are.
for entries in [1, 2, 3, 7], [1, 2, -4]:
    whole = reduce(np.kron, random.choice(entries, (2, 8, 8)).astype(float))
    check(product("ij,ej->ei", whole, random.integers(-9, 9, (ROWS, 64)).astype(float)))

# That holds even if the rounded ratio of two entries happens to end in many zero bits.
for dtype, entries in (np.float32, (513, 509)), (np.float64, (16385, 16381)):
    whole = np.kron(np.where(np.eye(8), *entries), np.ones((8, 8))).astype(dtype)
    check(product("ij,ej->ei", whole, random.integers(-3, 4, (ROWS, 64)).astype(dtype)))

# A tiny entry in the place of a zero is kept. Only fast math takes it for noise.
matrix[10, 12], values = 1e-17, np.zeros((ROWS, 64))
values[:, 12] = 1e17
assert not is_factorized(plan(product("ij,ej->ei", matrix, values)), matrix)
np.testing.assert_allclose(execute()["y"][:, 10], 1, rtol=1e-15)
assert is_factorized(plan(product("ij,ej->ei", matrix, values), "--math", "fast"), matrix)

# An inverse mass matrix cancels so much that the noise of the stiffness matrix is within the
# rounding error of applying both.
inverse_mass, stiffness = kronecker(4, 4), kronecker(4, 6)
stiffness += 1e-17 * random.uniform(-1, 1, stiffness.shape)
builder = Builder()
flux = builder.input(random.uniform(-1, 1, (ROWS, 216)))
weak = builder.einsum("ij,ej->ei", builder.constant(stiffness), flux)
builder.output(builder.einsum("ij,ej->ei", builder.constant(inverse_mass), weak))
assert is_factorized(check(builder, tolerance=1e-13), stiffness)
