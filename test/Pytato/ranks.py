# REQUIRES: python-package
# RUN: rm -rf %t.cache && env DAGPLAN_CACHE=%t.cache python3 %s
"""Ranks plan together exactly when messages connect them."""

import sys
from contextlib import suppress
from dataclasses import dataclass

import dagplan
import numpy as np
from checks import plans_made, refused
from dagplan.export import export_graph
from dagplan.lazy.identity import Identity
from dagplan.lazy.planner import Planner
from graphs import call
from pytato_cases import compile_arrays, data, evaluate, exchange

assert "mpi4py.MPI" not in sys.modules
if len(sys.argv) == 1:
    from jobs import OPEN_MPI

    launch = *OPEN_MPI, "--timeout", 300, "-n", 3
    done = call(*launch, sys.executable, "-m", "mpi4py", __file__, "rank")
    assert "warning:" not in done.stderr, done.stderr
    sys.exit()

from mpi4py import MPI  # noqa: E402


@dataclass(frozen=True)
class Side:
    name: str


comm = MPI.COMM_WORLD
rank, after, before = comm.rank, (comm.rank + 1) % 3, (comm.rank - 1) % 3
planner = Planner({"threads": 1}, comm)
own = np.full(2, float(rank))
# The user's own messages, whatever their tags, are left alone.
pending = comm.isend("mine", after, tag=1)

# Tags match by equality, not by their text or by the order in which a rank meets them.
tags = {"up": (Side("a"), 1 if rank else 1.0), "down": (Side("b"), 1)}
ring = {
    "up": exchange(data(own), after, before, tags["up"]),
    "down": exchange(data(10 * own), before, after, tags["down"]),
}
plan = compile_arrays(
    planner, dict(sorted(ring.items(), reverse=rank == 1)), "ring", Identity("ring")
)
values = planner.call(plan, [], (), Identity("ring"))
results = dict(zip(plan.function.outputs, values, strict=True))
assert results["up"][0] == before and results["down"][0] == 10 * after

# Rank 1 has no messages, and is busy with something else until the others have finished.
if rank == 1:
    assert evaluate(planner, {"y": data(own) + 1})["y"][0] == 2
else:
    with plans_made(1):
        for factor in (2.0, 3.0):
            swapped = exchange(factor * data(own), 2 - rank, 2 - rank, Side)
            assert evaluate(planner, {"y": swapped})["y"][0] == factor * (2 - rank)
comm.barrier()

# When one rank's graph changes, all plan again.
with plans_made(2):
    for changed in (False, True, False):
        sent = -data(own) if changed and rank == 2 else data(own)
        received = evaluate(planner, {"y": exchange(sent, after, before, "x")})["y"]
        assert received[0] == (-2 if changed and rank == 0 else before)

# A tag that changes at each step needs no new plan, but which tags are equal still counts.
with plans_made(2):
    for step in range(6):
        first, second = ("halo", step), ("flux", step)
        crossed = step % 2 and rank == 1
        a = exchange(data(own), after, before, first, second if crossed else first)
        b = exchange(data(own + 10), after, before, second, first if crossed else second)
        received = evaluate(planner, {"a": a, "b": b})
        assert received["b" if crossed else "a"][0] == before

# Sends that were built twice from equal values both arrive.
for factor in (2.0, 3.0):
    twice = {name: exchange(factor * data(own), after, before, "twice") for name in "ab"}
    assert [value[0] for value in evaluate(planner, twice).values()] == [factor * before] * 2

# A fault of one rank is raised on all, which can then go on.
with refused("Side(name='"):
    wrong = Side("wrong") if rank == 1 else None
    evaluate(planner, {"y": exchange(data(own), after, before, Side("right"), wrong)})
with refused("rank 2 cannot be pickled"):
    evaluate(planner, {"y": exchange(data(own), after, before, (lambda: 0) if rank == 2 else 0)})
with refused("rank"):
    # Rank 0 knows nothing of rank 1, which sends to it.
    dest, source = {0: (2, 2), 1: (0, 2), 2: (1, 0)}[rank]
    evaluate(planner, {"y": exchange(data(own), dest, source, "y")})
assert evaluate(planner, {"y": exchange(data(own), after, before, "x")})["y"][0] == before
with refused("float16"):
    export_graph({"y": data(own.astype("float16" if rank == 1 else float))}, comm=comm)


def with_power(exponent):
    power = data(np.array([2])) ** data(np.array([exponent]))
    return evaluate(planner, {"y": exchange(data(own), after, before, "again"), "power": power})


# After a step that fails on all ranks or on one, the same graph can be evaluated again.
for failing in (range(3), [2]):
    with refused("negative") if rank in failing else suppress(dagplan.Error):
        with_power(-1 if rank in failing else 1)
    results = with_power(3)
    assert results["y"][0] == before and results["power"][0] == 8

assert comm.recv(source=before, tag=1) == "mine"
pending.wait()

impatient = Planner({"stall_timeout": 0.05}, comm)
if rank == 0:
    with refused("ranks [2]", dagplan.StallError):
        evaluate(impatient, {"y": exchange(data(own), 2, 2, "alone")})
comm.barrier()
# Nor does the late rank wait for ever for the one that has given up.
if rank == 2:
    with refused("rank 0 gave up", dagplan.StallError):
        evaluate(impatient, {"y": exchange(data(own), 0, 0, "alone")})
comm.barrier()
