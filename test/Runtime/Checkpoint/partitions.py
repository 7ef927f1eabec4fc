# RUN: python3 %s %t
"""Plans whose states have global rows resume on other partitions."""

import json
import shutil

import numpy as np
from cases import FOLDER, Case, files_in, formula, named, state, tool
from graphs import array, graph, node
from jobs import OPEN_MPI

# A row of `u` has 4,800 bytes, so a block has three.
CELLS, WIDTH, STEPS = 23, 600, 8
NUMBERS = 7 * np.arange(CELLS) + 3
random = np.random.default_rng(0)
U, RATE, PUSH = (random.uniform(size=shape) for shape in [(CELLS, WIDTH), CELLS, (STEPS, CELLS)])


def cells(rank, ranks, seed=0, dtype="int64"):
    """Cells that do not interact, with a prefix, a stream and a clock. A fourth rank is empty."""
    order = np.random.default_rng(seed).permutation(CELLS) if seed else np.arange(CELLS)
    own = np.array_split(order, min(ranks, 3))[rank] if rank < 3 else order[:0]
    count = len(own)
    rows = {"rows": "cells"}
    step = ["+", ["*", "$0", "$1"], "$2", "$3", "$4"]
    nodes = [
        array("cells", [count], dtype),
        array("u", [count, WIDTH]),
        array("log", [count, STEPS]),
        array("t", []),
        array("rate", [count, 1], **rows),
        array("push", [count, 1], role="stream", **rows),
        array("dt", [], same_on_all_ranks=True),
        array("local", [], role="fixed"),
        node("p", "step"),
        formula("u2", step, "u", "rate", "push", "t", "local", shape=[count, WIDTH]),
        formula("t2", ["+", "$0", "$1"], "t", "dt"),
        formula("seen", ["at", 0, "i0", 0], "u2", shape=[count, 1]),
        node("log2", "update", "log", "seen", "p", axis=1),
    ]
    states = [
        state("u", **rows),
        state("log", "prefix", axis=1, init="zeros", **rows),
        state("t", same_on_all_ranks=True),
    ]
    inputs = {"cells": NUMBERS[own].astype(dtype), "u": U[own], "rate": RATE[own, None]}
    inputs |= {"push": PUSH[:, own, None], "t": 0.5, "dt": 0.25, "local": 0.0}
    return graph(nodes, ["u2", "log2", "t2"], states=states), inputs


def check_outputs(case, steps):
    u, log = U, np.zeros((CELLS, STEPS))
    for step in range(steps):
        u = u * RATE[:, None] + PUSH[step, :, None] + (0.5 + 0.25 * step)
        log[:, step] = u[:, 0]
    for rank, inputs in enumerate(case.inputs):
        own = np.searchsorted(NUMBERS, inputs["cells"])
        np.testing.assert_array_equal(case.output("u2", rank), u[own])
        np.testing.assert_array_equal(case.output("log2", rank), log[own])
        assert case.output("t2", rank) == 0.5 + 0.25 * steps


def planned(ranks, *flags, **arguments):
    case = Case(cells, ranks, **arguments)
    case.plan(*flags)
    return case


def reset(case, source, **arguments):
    """Gives `case` the checkpoints in `source`, and its own inputs again."""
    shutil.rmtree(case.saved, ignore_errors=True)
    shutil.copytree(source, case.saved)
    case.inputs = [
        cells(rank, len(case.graphs), **arguments)[1] for rank in range(len(case.graphs))
    ]
    return case.write()


three = planned(3, "--checkpoint-budget", 1 << 20)
three.save(3, 2)
two, one, four = planned(2, seed=1), planned(1, seed=2, dtype="int32"), planned(4, seed=3)

# One run passes through all partitions, with and without MPI.
source = three.saved
for steps, case, arguments, launcher in [
    (4, two, {"seed": 1}, OPEN_MPI),
    (5, two, {"seed": 4}, []),
    (6, four, {"seed": 3}, OPEN_MPI),
    (7, one, {"seed": 2, "dtype": "int32"}, []),
]:
    reset(case, source, **arguments).launcher = launcher
    done = case.resume(steps, 1)
    assert done.report["resumed_from"] == steps - 1 and "another partition" in done.stderr
    assert "not compared: 'local'" in done.stderr
    check_outputs(case, steps)
    source = shutil.copytree(case.saved, FOLDER / f"after{steps}")
    case.launcher = []

# Rows also reach a GPU.
on_gpu = reset(planned(2, "--target", "cuda", seed=1), three.saved, seed=1)
assert "another partition" in on_gpu.resume(5, 1).stderr
check_outputs(on_gpu, 5)

# The first values are still known, on the last partition and on another.
for case in one, reset(two, source, seed=1):
    for name in "u", "t":
        for inputs in case.inputs:
            inputs[name] = inputs[name] + 1
        case.write().refuses(8, 1, "input_mismatch", f"state '{name}'", "first value")
        for inputs in case.inputs:
            del inputs[name]
    done = case.write().resume(8, 1)
    assert ("another partition" in done.stderr) == (case is two)
    check_outputs(case, 8)


def edit(name, index, value, ranks=(1,)):
    for rank in ranks:
        two.inputs[rank][name] = np.array(two.inputs[rank][name])
        two.inputs[rank][name][index] = value


first, second = (cells(rank, 2, seed=1)[1]["cells"] for rank in range(2))
for change, *words in [
    (("cells", 4, 1), "row_mismatch: state 'log'", "missing"),
    (
        ("cells", 4, first[2]),
        f"row {first[2]} is repeated, at position 2 of rank 0 and at position 4",
    ),
    (("cells", 4, -1), "invalid_rows", "-1, which is negative"),
    (("cells", [0, 1], second[[1, 0]]), "input_mismatch: input 'push'"),
    (("rate", 3, 0.0), "input_mismatch: input 'rate': it has changed"),
    (("push", (2, 0), 1.0), "input_mismatch: input 'push': its first 3 entries"),
    (("dt", (), 1.0, (0, 1)), "input_mismatch: input 'dt': it has changed"),
    (("dt", (), 1.0), "ranks_differ: input 'dt'", "rank 1 has another value than rank 0"),
    (("t", (), 1.0), "ranks_differ: state 't'"),
]:
    reset(two, three.saved, seed=1)
    edit(*change)
    two.write().refuses(4, 2, *words)
for number, words in (1, "row 1 of rank 1 is missing from the checkpoint"), (999, "from this run"):
    reset(two, three.saved, seed=1)
    edit("cells", 4, number)
    two.write().refuses(4, 2, words, f"row {min(number, second[4])} ")

# What only its own rank knows, and what no step has read yet, may change.
reset(two, three.saved, seed=1)
edit("local", (), 1.0)
edit("push", (3, 0), 1.0)
assert two.write().resume(4, 2).report["resumed_from"] == 3

# A run that repeats a row is refused before it saves anything, also across processes.
reset(two, three.saved, seed=1).launcher = OPEN_MPI
edit("cells", 0, first[0])
assert f"row {first[0]} is repeated" in two.write().restart(4, 2, status=1).stderr
two.launcher = []

# A rank reads only the blocks with its rows, and damage in one of those makes all fall back.
reset(two, three.saved, seed=1)
for name in "rank1/u.npy", "rank2/rows=cells.npy", "rank0/blocks.xxh3", "rank0/t.npy":
    path = reset(two, three.saved, seed=1).saved / "step-3" / name
    path.write_bytes(path.read_bytes()[:-1] + bytes([path.read_bytes()[-1] ^ 1]))
    assert name in tool("verify", two.saved, status=1).stderr
    done = two.resume(4, 2)
    assert done.report["resumed_from"] == 2 and name in done.stderr, done.stderr
    check_outputs(two, 4)


def refusal(change, ranks=(0, 1)):
    case = Case(cells, 2)
    for rank in ranks:
        change(case.graphs[rank])
    case.plan()
    return reset(case, three.saved)


refusal(lambda g: g["states"][0].pop("rows")).refuses(
    4, 2, "schema_mismatch", "rank count of 3", "state 'u' neither has global rows"
)
refusal(lambda g: named(g["nodes"], "log")["shape"].__setitem__(1, 9)).refuses(
    4, 2, "schema_mismatch: state 'log': it is float64[rows, 9]"
)

# States that drift apart are saved, but no other partition takes one of them for all.
drifting = refusal(lambda g: named(g["nodes"], "t2")["expr"].append(1.0), ranks=[1])
assert "ranks_differ: state 't'" in drifting.restart(2, 2).stderr
reset(one, drifting.saved, seed=2, dtype="int32").refuses(4, 2, "ranks_differ: state 't'")
assert drifting.resume(4, 2).report["resumed_from"] == 2

for change, words in [
    (lambda g: g["states"][0].update(rows="cell"), "no input; did you mean 'cells'?"),
    (lambda g: g["states"][0].update(rows="rate"), "expected int32 or int64[23]"),
    (lambda g: g["states"][0].update(rows="push"), "changes from step to step"),
    (lambda g: g["states"][0].update(same_on_all_ranks=True), "either has global rows or"),
    (lambda g: named(g["nodes"], "local").update(rows="cells"), "it has no axes"),
]:
    case = Case(cells)
    change(case.graphs[0])
    assert words in case.plan(status=1)

assert "global rows in 'cells'" in tool("inspect", three.saved).stdout
tool("export", three.saved, "-o", FOLDER / "export")
assert np.load(FOLDER / "export/rank2/rows=cells.npy").tolist() == NUMBERS[16:].tolist()
listed = json.loads(tool("inspect", three.saved, "--json").stdout)["checkpoints"][0]
assert listed["version"] == 2 and listed["ranks"][1]["rows"][0]["count"] == 8
assert files_in(three.saved / "step-3").keys() >= {"rank0/blocks.xxh3", "rank0/rows=cells.npy"}
