# REQUIRES: python-package
# RUN: python3 %s %t
"""Ranks that are not in the same call all get an error, and never each other's data."""

import os
import sys
from contextlib import suppress

import dagplan
import numpy as np
import pytato as pt
from checks import refused
from dagplan.lazy.identity import Identity
from dagplan.lazy.planner import Planner
from jobs import run_under_each_mpi
from pytato_cases import compile_arrays, data, evaluate, exchange

if "MPI4PY_MPIABI" not in os.environ:
    sys.exit(run_under_each_mpi(__file__, sys.argv[1], 4))

from mpi4py import MPI  # noqa: E402

comm = MPI.COMM_WORLD
# In a ring of four, rank 2 is no neighbour of rank 0.
rank, after, before = comm.rank, (comm.rank + 1) % 4, (comm.rank - 1) % 4
own = np.full(2, float(rank))
UNBOUND = pt.make_placeholder(name="x", shape=(2,), dtype=np.float64)
F, G = Identity("f"), Identity("g")


def ring(factor=1.0):
    return {"y": exchange(data(factor * own), after, before, "halo")}


def new_planner():
    comm.barrier()
    F.first_plan = None
    return Planner({"threads": 1}, comm)


def check_works(planner):
    assert planner.call(compile_arrays(planner, ring(), "f", F), [], (), F)[0][0] == before
    assert evaluate(planner, ring(2.0))["y"][0] == 2 * before


# The ranks make their first calls of different functions.
planner = new_planner()
with refused("called g"):
    compile_arrays(planner, ring(), "", G if rank == 0 else F)
with refused("out of step"):
    evaluate(planner, ring())
assert evaluate(planner, {"y": data(own) + 1})["y"][0] == rank + 1

# Functions of one name, such as a factory's closures, are told apart before and after planning.
for is_planned in False, True:
    planner = new_planner()
    twins = [planner.identities.add("rhs") for _ in range(2)]
    for twin in twins * is_planned:
        compile_arrays(planner, ring(), "rhs", twin)
    comm.barrier()
    with refused("different functions named rhs"):
        compile_arrays(planner, ring(), "rhs", twins[rank == 0])

# Each rank of a chain has one such function for each neighbour, and calls them from left to right.
planner = new_planner()
for peer, twin in [(k, planner.identities.add("swap")) for k in (rank - 1, rank + 1) if 0 <= k < 4]:
    plan = compile_arrays(planner, {"y": exchange(data(own), peer, peer, "halo")}, "swap", twin)
    assert planner.call(plan, [], (), twin)[0][0] == peer

# In a later call, the ranks reach different functions or plans, or only one needs a new plan.
ODD_CALLS = [
    (lambda planner, other: planner.call(other, [], (), G), "called g"),
    (lambda planner, other: planner.call(other, [], (), F), "different plans"),
    (lambda planner, _: compile_arrays(planner, ring(), "f", F), "different plans"),
    (lambda planner, _: evaluate(planner, ring()), "called freeze"),
]
for odd_one, words in ODD_CALLS:
    planner = new_planner()
    plan, other = (compile_arrays(planner, ring(factor), "f", F) for factor in (1.0, 100.0))
    # A rank that is still planning would hear of the fault there.
    comm.barrier()
    with refused(words):
        odd_one(planner, other) if rank == 0 else planner.call(plan, [], (), F)
        # Rank 2 may have finished its step, with the right data, before it could hear of that.
        assert rank == 2
        planner.call(plan, [], (), F)

# A rank fails before the plan of a call, and does nothing more, or goes on to the next call.
for is_planned in False, True:
    for goes_on in False, True:
        planner = new_planner()
        plan = compile_arrays(planner, ring(), "f", F) if is_planned else None
        comm.barrier()
        if rank == 0:
            planner.record_failure("f", ValueError("no such boundary"))
        if rank != 0 or goes_on:
            with refused("out of step"):
                for _ in range(2 if rank == 2 else 1):
                    planner.call(plan or compile_arrays(planner, ring(), "f", F), [], (), F)

planner = new_planner()
if rank == 0:
    with refused("placeholder"):
        evaluate(planner, {"x": UNBOUND} | ring())
with refused("out of step"):
    evaluate(planner, ring())

# A failure on all ranks, or of something without messages, leaves them in step.
planner = new_planner()
for _ in range(3):
    planner.record_failure("f", ValueError("a bad argument"))
    with refused("placeholder"):
        evaluate(planner, {"x": UNBOUND} | ring())
    if rank == 1:
        planner.record_failure("local", ValueError("a bad argument"))
        with suppress(dagplan.Error):
            evaluate(planner, {"x": UNBOUND})
    check_works(planner)


# Functions without a context may be called in any order that can end.
def plain(sends, receives):
    kind = {"shape": [2], "dtype": "float64"}
    nodes = [{"id": "u", "op": "input", "name": "u", **kind}]
    nodes += [{"id": "out", "op": "send", "args": ["u"], "dest": after, "tag": 0}] * sends
    nodes += [{"id": "in", "op": "recv", "source": before, "tag": 0, **kind}] * receives
    outputs = {"y": "in" if receives else "u"}
    graph = {"format": "dagplan.graph", "version": 1, "nodes": nodes, "outputs": outputs}
    return dagplan.plan(graph, comm=comm, threads=1)


f, g = (plain(rank == 0, rank == 1) for _ in range(2))
for function, value in [(f, 1.0), (g, 2.0)][:: 1 if rank else -1]:
    assert function(u=np.full(2, value))["y"][0] == value

f, g = (plain(True, True) for _ in range(2))
with refused("different functions"):
    for _ in range(4):
        assert (g if rank == 0 else f)(u=own)["y"][0] == before
comm.barrier()
assert plain(True, True)(u=own)["y"][0] == before
