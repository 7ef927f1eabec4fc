# RUN: python3 %s %t
"""The parts of solvers on structured grids get their fast forms, and keep NumPy's values."""

import json

import numpy as np
from choices import CPUS
from graphs import Builder
from harness import FOLDER, check, dagplan, whole


def rank():
    return json.loads((FOLDER / "plan" / "plan.json").read_text())["ranks"][0]


def kernel_names():
    files = ["--inputs", FOLDER / "inputs"]
    return dagplan("run", FOLDER / "plan", *files, "--profile").stdout.split("slowest kernels")[1]


def flops():
    return sum(action.get("flops", 0) for action in rank()["actions"])


def check_flux(shape):
    """Each operation of a flux is cheap, but none is worth repeating for the cell's neighbours."""
    builder = Builder()
    fields = [builder.input(whole(shape, seed=k) % 2) for k in range(3)]
    shared = fields[0]
    for k in range(6):
        shared = shared * fields[k % 3] + shared
    for x in fields:
        flux = shared * x
        builder.output(x - (flux.roll(-1, 0) - flux.roll(1, 0)) - (flux - flux.roll(1, 1)))
    assert check(builder)["arena_bytes"] < shared.value.nbytes / 4, shape
    assert flops() < 1.1 * (12 + 3 * 5) * shared.value.size, (shape, flops() / shared.value.size)
    assert "load rows" not in kernel_names(), shape


def check_table(table, is_shift):
    builder = Builder()
    x, indices = builder.input(whole((40, 100))), builder.constant(table)
    element = ["at", 0, "i0", ["at", 1, "i1"]]
    builder.output(builder.map(element, x, indices, shape=[40, len(table)]))
    check(builder)
    assert ("gather" not in kernel_names()) == is_shift, table


def check_stack(count, cpu):
    builder = Builder()
    x = builder.input(whole((count, 50, 70)))
    parts = [(x[k] * x[k - 1]).roll(k % 3 - 1, k % 2) for k in range(count)]
    builder.output(builder.op("stack", *parts, axis=0))
    check(builder, "--cpu", cpu)
    assert all(action["do"] != "update" for action in rank()["actions"])


def check_sum_of_stack():
    """A reduction cannot branch to one part, so it reads the stack from memory."""
    builder = Builder()
    parts = [builder.input(whole((50, 70), seed=k)) for k in range(19)]
    stack = builder.op("stack", *parts, axis=0)
    builder.output(builder.einsum("kij->ij", stack))
    check(builder)
    assert "inlined" not in dagplan("explain", FOLDER / "graph", "--node", stack.node["id"]).stdout


for shape in (400, 300), (2000, 70), (200, 40, 60):
    check_flux(shape)

halo = np.arange(-2, 102)
for table in halo % 100, halo.clip(0, 99), np.roll(np.arange(100, dtype="int8"), 3):
    check_table(table, is_shift=True)
    table[-5] = 7
    check_table(table, is_shift=False)

for count, cpu in zip((9, 19, 27), CPUS * 3, strict=False):
    check_stack(count, cpu)
check_sum_of_stack()
