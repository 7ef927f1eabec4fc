# REQUIRES: python-package
# RUN: python3 %s %t
"""The status of runs that the Python package makes, and so the C API."""

import signal
import sys
from pathlib import Path

import dagplan
from faulty import BAD_STEP, Ring, values
from graphs import array, call, graph, node
from jobs import OPEN_MPI

ring = Ring(sys.argv[1])
state = {"name": "n", "input": "n", "output": "next", "contents": "value"}
counter = graph(
    [array("n", []), node("next", "map", "n", expr=["+", "$0", 1], shape=[], dtype="float64")],
    ["next"],
    states=[state],
)
watched = {"status_dir": ring.directory}


def states(status=0):
    return values(ring.report(status=status)["states"])


def failure(f, inputs, **options):
    try:
        f.run(inputs, steps=1000, **watched, **options)
    except (dagplan.Error, KeyboardInterrupt) as error:
        return error
    raise AssertionError("the run succeeded")


# A run needs no checkpoints, and its function can be called afterwards.
f = dagplan.plan(counter)
assert f.run({"n": 0.0}, steps=7, **watched).outputs["next"] == 7
assert states() == [{"state": "stopped", "step": 7}]
assert f()["next"] == 8

saving = {"checkpoint": ring.folder / "saved", "checkpoint_every": 1000, "resume": True}
assert f.run(steps=20, stop=lambda: True, **saving, **watched).stopped
assert states() == [{"state": "stopped", "step": 9}]

# Python still gets its signals, and a request that would have no effect is refused.
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupted = failure(f, {}, stop=lambda: signal.raise_signal(signal.SIGINT), **saving)
assert isinstance(interrupted, KeyboardInterrupt)
assert states(1) == [{"state": "failed", "step": 9, "reason": "KeyboardInterrupt()"}]
assert "stop= needs checkpoint=" in str(failure(f, {}, stop=bool))

assert "dir_in_use" in str(failure(f, {}, **saving | {"resume": False}))
assert "dir_in_use" in states(1)[0]["reason"]

ranks = [
    *OPEN_MPI,
    "-n",
    4,
    sys.executable,
    "-m",
    "mpi4py",
    Path(__file__).parent / "Inputs/ring.py",
]
call(*ranks, ring.folder)
for name, status in {"none": 0, "error": 1, "late": 1, "missing": 1}.items():
    ring.directory = ring.folder / name
    assert ring.report(status=status)["causes"] == [[2, 3]] * status, name
    assert states(status)[2].get("step") == {"none": 9, "missing": None}.get(name, BAD_STEP), name
