# REQUIRES: python-package
# RUN: rm -rf %t && mkdir %t && python3 %s %t
"""A resumed run would ignore new first values, so it refuses them."""

import sys
from pathlib import Path

import dagplan
import numpy as np
from graphs import array, call, graph, node, write

FOLDER = Path(sys.argv[1])


def counter(**fields):
    nodes = [
        array("u", [3]),
        node("v", "map", "u", expr=["+", "$0", 1], shape=[3], dtype="float64"),
    ]
    return graph(
        nodes, ["v"], states=[{"input": "u", "output": "v", "contents": "value", **fields}]
    )


def run(function, first, steps, folder, **options):
    options = options or {"resume": True}
    given = {} if first is None else {"u": np.full(3, first)}
    done = function.run(
        given, steps=steps, checkpoint=FOLDER / folder, checkpoint_every=2, **options
    )
    return done.outputs["v"][0]


def refuses(*args, **options):
    try:
        run(*args, **options)
    except dagplan.Error as error:
        return "input_mismatch: rank 0, state 'u'" in str(error)
    return False


used = dagplan.plan(counter())
assert run(used, 5.0, 4, "a") == 9
# The states that a function holds from its last run do not count as given first values.
assert run(used, None, 6, "a") == 11
# The first values are passed on from one checkpoint to the next, and to a branch.
assert run(dagplan.plan(counter()), 5.0, 8, "a") == 13
assert run(dagplan.plan(counter()), None, 10, "b", resume_from=FOLDER / "a") == 15
for other in 0.0, 13.0:
    assert refuses(dagplan.plan(counter()), other, 12, "a")
    assert refuses(dagplan.plan(counter()), other, 12, "b")
    assert refuses(dagplan.plan(counter()), other, 12, "c", resume_from=FOLDER / "a")

assert run(dagplan.plan(counter(init="zeros")), None, 4, "zeros") == 4
assert run(dagplan.plan(counter(init="zeros")), 0.0, 6, "zeros") == 6
assert refuses(dagplan.plan(counter(init="zeros")), 1.0, 8, "zeros")

command = ["dagplan", "run", write(FOLDER / "graph.json", counter()), "--inputs", FOLDER / "in.npz"]
command += ["--checkpoint", FOLDER / "a", "--checkpoint-every", 2, "--resume", "--steps"]
np.savez(FOLDER / "in.npz", u=np.full(3, 6.0))
assert "input_mismatch" in call(*command, 12, status=1).stderr
for steps, arrays in (12, {"u": np.full(3, 5.0)}), (14, {}):
    np.savez(FOLDER / "in.npz", **arrays)
    assert f"resuming after step {steps - 4 if arrays else 12}" in call(*command, steps).stderr

# Without a folder, a run only takes its steps.
function = dagplan.plan(counter())
plain = function.run({"u": np.zeros(3)}, steps=3)
assert plain.outputs["v"][0] == 3 and plain.saves == 0
assert function.run({"u": np.full(3, 1000.0)}, steps=3).outputs["v"][0] == 1003
assert function.run(steps=2).outputs["v"][0] == 1005
