# RUN: python3 %s %t
"""Matrices fold only where that changes no value, and packed products have no ragged edges."""

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import check, whole

ROWS, NODES = 37, 6


def solver(variant):
    builder = Builder()
    u, f = builder.input(whole((ROWS, NODES))), builder.input(whole((2, ROWS, 5)))
    mass, stiffness = (builder.constant(whole((NODES, NODES), seed=k)) for k in (1, 2))
    volume = builder.einsum("ij,ej->ei", stiffness, u)
    lifted = builder.einsum("ifj,fej->ei", builder.constant(whole((NODES, 2, 5))), f)
    scale = builder.input(whole((ROWS, NODES if variant == "curved" else 1), seed=3))
    residual = scale * volume - lifted * 0.5
    if variant == "source":
        residual = residual + u
    if variant == "offset":
        residual = residual + 1.0
    if variant == "squared":
        residual = residual * volume
    if variant == "own factor":
        residual = residual * volume[:, :1]
    if variant == "shared":
        builder.output(volume * 2.0)
    if variant == "two matrices":
        builder.output(builder.einsum("ij,ej->ei", stiffness, volume))
    if variant == "two directions":
        builder.output(builder.einsum("ji,ej->ei", mass, volume))
    spec = "ji,ej->ei" if variant == "transposed" else "ij,ej->ei"
    result = builder.einsum(spec, mass, residual)
    builder.output(builder.einsum(spec, mass, result) if variant == "twice" else result)
    return check(builder)["flops"]


unfolded = solver("curved")
assert solver("plain") == solver("transposed") == unfolded - 2 * ROWS * NODES**2
for variant in (
    *("source", "offset", "squared", "own factor"),
    *("shared", "two matrices", "two directions", "twice"),
):
    assert solver(variant) >= unfolded, variant

for k, (rows, depth, columns) in enumerate([(64, 129, 131), (517, 801, 77), (131, 70, 1000)]):
    builder = Builder()
    left, right = builder.input(whole((rows, depth))), builder.input(whole((depth, columns)))
    builder.output(builder.einsum("ik,kj->ij", left, right))
    builder.output(builder.einsum("ik,jk->ji", left + 1.0, right.transpose(1, 0)) * 2.0)
    narrow = builder.input(whole((rows, depth), np.int8))
    builder.output(builder.einsum("ik,kj->ij", narrow, right))
    check(builder, "--cpu", CPUS[k % len(CPUS)])

# A long sum with few results is cut into blocks, of which the last is short. Batches and joint
# axes of columns are packed like plain ones.
for spec, dtype, *shapes in (
    ("ki,kj->ij", "float32", (4101, 67), (4101, 70)),
    ("bik,bkcd->ibcd", "complex128", (2, 65, 230), (2, 230, 9, 33)),
    ("kyz,ck->cyz", "int64", (70, 31, 33), (67, 70)),
):
    builder = Builder()
    builder.output(builder.einsum(spec, *(builder.input(whole(s, dtype)) for s in shapes)))
    check(builder, "--cpu", CPUS[len(spec) % len(CPUS)])

# Many small products, and thin ones with long rows, are blocked too. Their factors are packed or
# read in place, and the axes of a sum may lie apart.
for cpu in CPUS:
    builder = Builder()
    for spec, dtype, *shapes in (
        ("bik,bkj->bij", "float64", (13, 11, 9), (13, 9, 19)),
        ("bki,bjk->ibj", "complex64", (12, 8, 9), (12, 10, 8)),
        ("ik,kj->ij", "float32", (3, 1301), (1301, 37)),
        ("ki,kj->ij", "float64", (4507, 7), (4507, 10)),
        ("ik,kj->ij", "int32", (67, 5), (5, 515)),
        ("kil,ljk->ij", "float64", (131, 9, 7), (7, 13, 131)),
    ):
        builder.output(builder.einsum(spec, *(builder.input(whole(s, dtype)) for s in shapes)))
    check(builder, "--cpu", cpu)

# The padding of a sparse matrix's short rows does not turn infinity into NaN.
builder = Builder()
matrix, x = np.zeros((3, 2, 10)), np.ones((2, ROWS, 10))
matrix[:, 0, 0], matrix[1, 0, 1], matrix[2, 1, :3] = 2, 3, 4
x[0, :, 0] = np.inf
builder.output(builder.einsum("ifj,fej->ei", builder.constant(matrix), builder.input(x)))
turned = builder.constant(matrix.transpose(1, 0, 2))
builder.output(builder.einsum("fij,fej->ei", turned, builder.input(x)))
assert check(builder, "--math", "fast")["flops"] == 2 * 2 * 4 * 3 * ROWS
