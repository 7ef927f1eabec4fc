# RUN: python3 %s %t
"""Tiles that discard the halo run before its wait, and no other tile does."""

import json
import sys

import numpy as np
from graphs import call, node
from host import BASELINE
from jobs import OPEN_MPI, Job

COLUMNS, HALO_ROWS = 6, 5


def constant(job, rank, value):
    fields = {"value": value.tolist(), "dtype": value.dtype.name}
    return job.add(rank, node("", "constant", **fields), value)


def product(job, u, matrix):
    contents = node("", "einsum", u[1], matrix[1], spec="ej,ij->ei")
    return job.add(u[0], contents, job.values[u] @ job.values[matrix].T)


def gather(job, source, rows):
    table = constant(job, source[0], rows[:, None])
    return job.map(["at", 0, "$1", "i1"], lambda a, i: a[i[:, 0]], source, table)


def build(seed, rows, touched, dtype="float64", guarded=True, condition="$0"):
    """Two stages of a solver on two ranks, in which the rows `touched` take a flux from a halo.

    All values are small integers, so sums are exact. The flux of a halo of zeros is a NaN.
    """
    draw, job = np.random.default_rng(seed), Job(sys.argv[1], 2)
    mask = np.isin(np.arange(rows), touched)[:, None]
    states = [job.input(r, draw.integers(1, 4, (rows, COLUMNS)).astype(dtype)) for r in (0, 1)]
    for stage in range(2):
        edges = [gather(job, u, draw.integers(0, rows, HALO_ROWS)) for u in states]
        halos = [job.move(edges[1 - rank], rank, stage) for rank in (0, 1)]
        for rank, (u, halo) in enumerate(zip(states, halos, strict=True)):
            if dtype == "float64":
                halo = job.map(["/", ["*", "$0", "$0"], "$0"], lambda h: h * h / h, halo)
            flux = gather(job, halo, draw.integers(0, HALO_ROWS, rows))
            if guarded:
                operands = constant(job, rank, mask), flux, u
                flux = job.map(["if", condition, "$1", "$2"], np.where, *operands)
            matrix = constant(job, rank, draw.integers(1, 3, (COLUMNS, COLUMNS)).astype(dtype))
            terms = product(job, u, matrix), product(job, flux, matrix)
            states[rank] = job.map(["+", "$0", "$1"], np.add, *terms)
    for u in states:
        job.output(u)
    return job


def actions_of(job):
    return json.loads((job.folder / "plan/rank0.plan.json").read_text())["actions"]


def early_actions(job):
    return [action for action in actions_of(job) if action["do"] == "early_tiles"]


for seed, (rows, cpu) in enumerate([(1003, "native"), (640, BASELINE), (4099, "native")]):
    touched = [0, rows - 1, *np.random.default_rng(seed).integers(0, rows, rows // 100)]
    job = build(seed, rows, touched)
    waiting = job.plan("--cpu", cpu, "--partition", "pytato")
    assert not early_actions(job)
    overlapping = job.plan("--cpu", cpu)
    for field in "flops", "groups":
        assert overlapping["ranks"][0][field] == waiting["ranks"][0][field], field

    assert len(early_actions(job)) == 2
    for early in early_actions(job):
        tiles = actions_of(job)[early["group"]]["tiles"]
        (tile_rows,) = (size for size in (8, 16, 32) if -(-rows // size) == tiles)
        found = {t for run in np.reshape(early["runs"], (-1, 2)) for t in range(*run)}
        assert found == set(range(tiles)) - {row // tile_rows for row in touched}

    # The delay decides how many of the early tiles run early.
    for delay, threads in (0, 1), (2e-5, 2), (0.02, 3):
        job.run("--message-delay", delay, "--threads", threads, "--check", "finite", steps=3)
job.run("--message-delay", 1e-4, "--profile", launcher=OPEN_MPI, steps=5)
assert "while waiting, run up to" in call("dagplan", "show", job.folder / "plan").stdout
call("dagplan", "explain", job.folder / "plan", "--html", job.folder / "plan.html")

# Without early tiles, the product that needs no halo still runs before the wait.
for job in build(0, 640, range(0, 640, 7)), build(0, 640, [], guarded=False):
    job.plan()
    actions = actions_of(job)
    kinds = [action["do"] for action in actions]
    assert "early_tiles" not in kinds
    assert actions[kinds.index("wait") - 1]["flops"] >= 640 * COLUMNS**2
    job.run()

job = build(0, 640, [3], dtype="int64")
job.plan()
job.run("--message-delay", 0.01)

# A kernel may round this condition otherwise than the planner, so no tile is sure to be early.
job = build(0, 640, range(336, 640), condition=[">", ["-", ["*", "i0", 0.1], 33.5], 0.0])
job.plan("--math", "fast")
assert not early_actions(job)
