"""A time loop with messages and a reduction of its own, in which rank 1 may misbehave at step 3."""

import multiprocessing
import os
import signal
import sys
import time

import dagplan
import numpy as np
from graphs import array, graph, node

assert "mpi4py.MPI" not in sys.modules, "mirgecom would refuse to start"
from mpi4py import MPI  # noqa: E402

world, fault = MPI.COMM_WORLD, sys.argv[1]
# The plan's ranks are numbered the other way round, and the status must not use those numbers.
ring = world.Split(0, -world.rank)
nodes = [
    array("x", [4]),
    node("out", "send", "x", dest=(ring.rank + 1) % ring.size, tag=0),
    node("y", "recv", source=(ring.rank - 1) % ring.size, tag=0, shape=[4], dtype="float64"),
]
exchange = dagplan.plan(graph(nodes, ["y"]), comm=ring)


def misbehave():
    if fault in ("stop", "stop-before-message", "stop-in-start"):
        os.kill(os.getpid(), signal.SIGSTOP)
    while fault == "spin":
        sum(range(100))  # SPIN
    if fault == "raise":
        raise ValueError("negative pressure")
    if fault == "child":
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(60,))
        child.start()
        child.terminate()
        child.join()


if fault == "stop-in-start":
    if world.rank == 1:
        misbehave()
    world.Barrier()
for step in range(6):
    dagplan.report_step(step)
    if (world.rank, step) == (1, 3) and fault == "stop-before-message":
        misbehave()
    exchange(x=np.zeros(4))
    print("step", step)
    if (world.rank, step) == (1, 3):
        misbehave()
    world.allreduce(step)  # REDUCE
