# REQUIRES: python-package
# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""Ranks that are empty, disagree or fail alone neither hang nor lose a checkpoint, on each MPI."""

import logging
import os
import sys
from pathlib import Path

import dagplan
import dagplan.array as xp
import numpy as np
from jobs import run_under_each_mpi

if "mpi4py" not in sys.modules:
    run_under_each_mpi(Path(__file__).resolve(), sys.argv[1], 3)
    sys.exit()

from mpi4py import MPI

world = MPI.COMM_WORLD
Path(sys.argv[1]).mkdir(exist_ok=True)
os.chdir(sys.argv[1])
logged = []
logging.getLogger("dagplan.checkpoints").addFilter(
    lambda record: logged.append(record.getMessage())
)


def step_once(folder, first, last, comm=world, step=0, **options):
    """Returns what was restored."""
    with dagplan.Checkpointer(folder, comm=comm, **options) as saver:
        found = saver.restore(first, step)
        saver.after_step(last)
        saver.save(last)
    return found


def refuses(words, *args, **options):
    try:
        step_once(*args, **options)
    except (dagplan.Error, IndexError) as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error says {words}")


def part(cells, k):
    rows = cells[:, None] + k
    return {"a/é": rows * np.ones(700), ".hollow": rows[:, :0], "flags": rows[:, ::-1] % 2 == 0}


# Each partition has a rank without rows, and a row's 5,600 bytes do not divide a block.
for k, parts in enumerate(
    [[[], [5, 3, 9], [0, 7]], [[7, 9, 0, 3, 5], [], []], [[3], [], [0, 9, 5, 7]]]
):
    cells = np.array(parts[world.rank], int)
    found = step_once("rows", part(cells, 0), part(cells, k + 1), rows=cells, resume=True)
    for name, value in part(cells, k).items():
        np.testing.assert_array_equal(found[name], value, strict=True)

is_odd = world.rank == 1
refuses("rank 0 was given a folder of checkpoints, but rank 1", None if is_odd else "x", 0, 0)
refuses("saves every 2 steps, but rank 1", "x", 0, 0, every=2 + is_odd)
refuses("but rank 1 starts at step 1", "x", 0, 0, step=int(is_odd))
refuses("but rank 1 starts at step 0, resumes", "x", 0, 0, resume=is_odd)
refuses("step must be an integer", "x", 0, 0, step=-is_odd)


# The evaluation of a state fails on one rank, at the start and at a save.
def fail_if_odd(arrays):
    if is_odd and arrays:
        raise IndexError("out of bounds")
    return [np.asarray(each) for each in arrays]


for first in xp.zeros(2), np.zeros(2):
    saver = dagplan.Checkpointer("x", comm=world)._inherit({}, fail_if_odd)
    try:
        with saver:
            saver.restore(first)
            saver.save(xp.zeros(2))
        raise AssertionError("the evaluation has not failed")
    except (dagplan.Error, IndexError) as error:
        assert "out of bounds" in str(error)

# A scalar that drifts apart is saved all the same, and only another partition refuses it.
step_once("drift", {"t": 0}, {"t": world.rank}, rows={})
assert world.rank or "fits only this partition: ranks_differ: state 't'" in logged[-1]
source = {"resume_from": "drift", "rows": {}}
assert step_once(None, {"t": 0}, {"t": 0}, **source) == {"t": world.rank}
refuses("ranks_differ: state 't'", None, {"t": 0}, {"t": 0}, MPI.COMM_SELF, **source)

# A loop that ends on `stop` must end without a folder too.
for options in {}, source:
    with dagplan.Checkpointer(comm=world, **options) as saver:
        saver.restore({"t": 0})
        while not saver.stopped and saver.step < 9:
            saver.after_step({"t": 0}, stop=is_odd and saver.step == 3)
    assert saver.step == 4
