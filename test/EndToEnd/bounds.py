# RUN: python3 %s %t
"""An index out of range names its node: at plan time if it is known then, else at run time."""

import shutil

import numpy as np
from graphs import Builder
from harness import FOLDER, check, dagplan, execute, plan, whole

ROWS = 40


def gather(builder, x, table):
    return x[table]


def gather_of_gather(builder, x, table):
    return (x * 2)[builder.constant(np.arange(ROWS)[::-1])][table]


def element(builder, x, table):
    return builder.map(["at", 0, ["at", 1, "i0"], 1], x, table, shape=table.shape)


def reduction(builder, x, table):
    bounds = [["r0", 0, ["+", ["at", 1, "i0"], 1]]]
    return builder.map(["reduce", "sum", bounds, ["at", 0, "r0", 0]], x, table, shape=table.shape)


def sparse_product(builder, x, table):
    values, starts = builder.input(whole(table.shape)), builder.constant([0, 5, table.shape[0]])
    return builder.op("csr_matmul", values, table, starts, x)


def update(builder, x, table):
    return builder.op("update", x, builder.input(whole((1, 3))), table[-1], axis=0)


def scatter(builder, x, table):
    return builder.op("scatter", x, table, builder.input(whole((*table.shape, 3))), combine="add")


def with_bad_index(read, is_constant, index):
    builder, table = Builder(), np.arange(19)
    indices = builder.constant(table) if is_constant else builder.input(table)
    result = read(builder, builder.input(whole((ROWS, 3))), indices)
    result.node.update(id="culprit", loc="solver.py:12")
    builder.output(result + 1)
    table[-1] = index
    return builder


CASES = [
    (gather, [ROWS, -ROWS - 1, 2**32, -(2**63)]),
    (gather_of_gather, [ROWS]),
    (element, [ROWS, -1]),
    (reduction, [ROWS]),
    (sparse_product, [ROWS]),
    (scatter, [ROWS, -ROWS - 1, -(2**63)]),
    (update, [ROWS, -1, 2**63 - 1]),
]
for read, indices in CASES:
    check(with_bad_index(read, False, ROWS - 1))
    for index in indices:
        print(read.__name__, index, flush=True)
        plan(with_bad_index(read, False, index))
        shutil.rmtree(FOLDER / "outputs", ignore_errors=True)
        message = execute(status=1)
        assert "culprit" in message and "solver.py:12" in message, message
        assert not (FOLDER / "outputs").exists()

        with_bad_index(read, True, index).save(FOLDER)
        message = dagplan("plan", FOLDER / "graph", "-o", FOLDER / "refused", status=1).stderr
        assert "culprit" in message and "solver.py:12" in message, message
        assert not (FOLDER / "refused").exists()

# What is not chosen, or lies in a loop of no trips, is not read.
builder = Builder()
x, empty = builder.input(whole((ROWS,))), builder.input(whole((0,)))
for give in builder.input, builder.constant:
    table = give(np.resize([3, -1, 2**62, ROWS, -(2**63), 0, ROWS - 1], 50))
    is_inside = ["and", [">=", "$1", 0], ["<", "$1", ROWS]]
    for expr in (
        ["if", is_inside, ["at", 0, "$1"], -1],
        ["if", ["not", is_inside], -1, ["*", 2, ["at", 0, "$1"]]],
        ["if", ["<", "i0", ROWS], ["at", 0, "i0"], "$1"],
        ["if", ["==", "$1", 77], ["at", 2, "i0"], 5],
        ["reduce", "sum", [["r0", 0, ["if", is_inside, 2, 0]]], ["at", 0, "$1"]],
    ):
        builder.output(builder.map(expr, x, table, empty, shape=table.shape))
check(builder)
