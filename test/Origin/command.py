# RUN: rm -rf %t && python3 %s %t
"""`run --check` follows a NaN across ranks, and saves no checkpoint of a step that fails."""

import json
import sys
from pathlib import Path

import numpy as np
from graphs import array, call, graph, node, write
from jobs import OPEN_MPI
from origins import mapped, says

folder = Path(sys.argv[1])


def receive(source):
    return node("halo", "recv", source=source, tag="t", shape=[4], dtype="float64")


# Rank 2 makes the NaN and rank 1 passes it on, but only the results of rank 0 show it.
bodies = [
    [receive(1), mapped("u_next", ["+", "$0", "$1"], "u", "halo")],
    [
        receive(2),
        node("turned", "roll", "halo", shift=1, axis=0),
        mapped("decoy", ["log", ["neg", "$0"]], "u"),
        mapped("passed", ["if", [">", "$0", 0], "$1", "$2"], "u", "turned", "decoy"),
        node("same", "send", "passed", "u", dest=0, tag="t"),
        mapped("u_next", ["+", "$0", 1], "same"),
    ],
    [
        mapped("root", ["sqrt", "$0"], "u", loc="flux.py:12"),
        node("s", "send", "root", dest=1, tag="t"),
        mapped("u_next", ["-", "$0", 1], "u"),
    ],
]
states = [{"input": "u", "output": "u_next", "contents": "value"}]
(folder / "in").mkdir(parents=True)
for rank, body in enumerate(bodies):
    contents = graph([array("u", [4]), *body], ["u_next"], rank=rank, world_size=3, states=states)
    write(folder / f"graph/rank{rank}.json", contents)
    np.savez(folder / f"in/rank{rank}.npz", u=[9, 2.5, 9, 9])
flags = ["--inputs", folder / "in", "--outputs", folder / "out", "--check", "finite"]
expected = (
    "error: not finite: sqrt(-0.5) gave nan in element [1] of node 'root' (flux.py:12), on rank 2"
    " in step 3\n  As a result, element [2] of state 'u' is nan on rank 0.\n"
)


def failure(*command):
    return call(*command, *flags, "--steps", 9, status=1).stderr


assert failure("dagplan", "run", folder / "graph") == expected
assert failure("dagplan", "run", folder / "graph", "--target", "cuda") == expected
plan = folder / "plan"
call("dagplan", "plan", folder / "graph", "-o", plan, "--with-graph")
mpi = [*OPEN_MPI, "--timeout", 300, "-n", 3]
for name, launcher in (("alone", []), ("mpi", mpi)):
    saves = ["--checkpoint", folder / name, "--checkpoint-every", 1]
    printed = failure(*launcher, "dagplan", "run", plan, *saves)
    assert printed.count(expected) == 1, printed
    listed = json.loads(call("dagplan", "checkpoint", "inspect", folder / name, "--json").stdout)
    assert 0 < max(each["step"] for each in listed["checkpoints"]) <= 3, listed
assert not (folder / "out").exists()

# Without the compiler or the graph, the error names the result and says how to learn more.
first_line = "not finite: element [2] of state 'u' is nan, on rank 0 in step 3\n"
says(failure(*mpi, "dagplan-run", plan), first_line, "`dagplan run --check finite`")
call("dagplan", "plan", folder / "graph", "-o", plan)
assert not list(plan.glob("*.mlirbc"))
says(failure("dagplan", "run", plan), first_line, "plan it with --with-graph")
call("dagplan-run", plan, *flags, "--steps", 3)
assert np.isfinite(np.load(folder / "out/rank0.npz")["u_next"]).all()
says(call("dagplan", "run", plan, "--check", "all", status=2).stderr, "finite")
