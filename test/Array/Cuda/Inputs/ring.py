"""Each rank runs all its plans on a GPU of its own, and only messages leave that GPU."""

import os

import dagplan
import dagplan.array as xp
import numpy as np
from graphs import array, graph, node
from mpi4py import MPI
from samples import mapped, raises
from traffic import calls

world = MPI.COMM_WORLD
own_gpu = world.rank
# One rank sees only its own GPU, as under a scheduler that binds them.
if world.rank == 3:
    os.environ["STAND_IN_DEVICES"], own_gpu = "1", 0
pair = world.Split(world.rank // 2, -world.rank)

nodes = [
    array("u", [100]),
    array("halo", [3]),
    node("out", "send", "halo", dest=1 - pair.rank, tag=0),
    node("in", "recv", source=1 - pair.rank, tag=0, shape=[3], dtype="float64"),
    mapped("next", ["+", "$0", "$1"], "halo", "in", shape=[3]),
    mapped("half", ["*", 0.5, "$0"], "u", shape=[100]),
]
edge = dagplan.jit(lambda u, at: u[at], target="cuda")
with calls() as seen:
    # Ranks 0 and 1 begin with a plan without messages, and the others with one of their pair.
    if world.rank < 2:
        edge(np.zeros(100), np.arange(3)).block_until_ready()
    exchange = dagplan.plan(graph(nodes, ["next", "half", "in"]), comm=pair, target="cuda")
    u = xp.asarray(np.full(100, 2.0**world.rank), device=f"cuda:{own_gpu}")
    results = []
    for _ in range(3):
        result = exchange(u=u, halo=edge(u, np.arange(3)))
        u = result["half"]
        results += [result["next"], result["in"]]
    totals = [float(each.sum()) for each in results]
other = 2.0 ** (world.rank ^ 1)
assert totals == [3 * x / 2**k for k in range(3) for x in (2**world.rank + other, other)], totals
assert seen.gpus() == {own_gpu} and max(seen.downloads()) <= 24, seen
assert exchange.traffic()["uploaded"]["count"] == 3

# A value from a call that has failed is never sent.
with raises(dagplan.Error, "out of range"):
    exchange(u=u, halo=edge(u, np.arange(3) + 99 * pair.rank))
