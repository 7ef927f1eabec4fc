# RUN: python3 %s %t --gpus 1 --gpu-arch sm_90
"""Kernels fit a thread's registers, use the wide matrix instruction, and serve many sizes."""

import os
import re
import subprocess

import numpy as np
from graphs import Builder
from harness import FOLDER, check, whole


def kernels():
    return {path: path.read_text() for path in (FOLDER / "plan").glob("*.ptx")}


def dense(shape, seed=0):
    """Has no zeros, which a constant matrix may skip."""
    return whole(shape, seed=seed) + 10


def spills(path):
    ptxas = f"{os.environ['CUDA_HOME']}/bin/ptxas"
    words = [ptxas, "-v", "-arch", "sm_90", path, "-o", FOLDER / "cubin"]
    text = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    return max(map(int, re.findall(r"(\d+) bytes spill stores", text)))


# The sums of these products would take 400 registers, so the kernel is cut.
builder = Builder()
matrix, weights = builder.constant(dense((40, 8))), builder.input(whole((9, 8)))
fluxes = [(builder.input(whole((9, 8), seed=k)) + 1.0) * weights for k in range(20)]
products = [builder.einsum("ij,ej->ei", matrix, flux) for flux in fluxes]
for k, product in enumerate(products):
    builder.output(product * products[k - 1])
assert 1 < check(builder)["kernels"] <= 4
assert max(map(spills, kernels())) <= 256

# A product without a partner is transposed, whether all its sums are held at once or not. The
# ragged sizes and the infinity show that no row or column leaks into another.
for columns in (30,), (3, 70), (300,):
    builder = Builder()
    x = whole((301, 13))
    x[3, 12] = np.inf
    own = "ci"[-len(columns) :]
    matrix = builder.constant(dense((*columns, 13)))
    builder.output(builder.einsum(f"{own}j,ej->e{own}", matrix, builder.input(x)))
    check(builder)
    (ptx,) = kernels().values()
    assert "m16n8k4" in ptx and "m8n8k4" not in ptx, columns

# Meshes of different sizes get the same code.
texts = []
for rows in 64, 77:
    builder = Builder()
    faces = builder.input(whole((3, rows, 4))) * builder.input(whole((3, rows, 1)))
    lifted = builder.einsum("ifj,fej->ei", builder.constant(dense((10, 3, 4))), faces)
    builder.output(lifted)
    builder.output(builder.input(whole((5 * rows,))) * 3.0)
    check(builder)
    texts.append(sorted(kernels().values()))
assert texts[0] == texts[1] and len(texts[0]) == 2

# A thread of a large stencil takes four planes, which read six. The last strip overlaps.
builder = Builder()
u = builder.input(whole((11, 60001), "float32"))
builder.output(u[:-2] - u[1:-1] * u[2:])
check(builder)
(ptx,) = kernels().values()
assert (ptx.count("ld.global"), ptx.count("st.global")) == (6, 4)

# A wide join is one kernel without branches.
builder = Builder()
builder.output(builder.stack([builder.input(whole((50,), seed=k)) for k in range(12)], axis=1))
assert check(builder)["kernels"] == 1 and "selp" not in "".join(kernels().values())

# A warp shares the entries of a scatter's row if rows are long, though one of these is empty.
for rows, is_shared in (5, True), (500, False):
    builder = Builder()
    places = builder.constant(np.arange(1000) ** 2 % (rows - 1))
    operands = builder.input(whole((rows,))), places, builder.input(whole((1000,)))
    builder.output(builder.op("scatter", *operands, combine="add"))
    check(builder)
    assert ("shfl" in "".join(kernels().values())) == is_shared
