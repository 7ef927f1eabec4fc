# REQUIRES: python-package
# RUN: rm -rf %t && env DAGPLAN_CACHE=%t python3 %s
"""Messages with equal tags pair in program order, run once, and never run unasked."""

import sys

import dagplan
import numpy as np
from checks import plans_made
from dagplan import _array
from dagplan.array import asarray
from dagplan.lazy.from_pytato import from_pytato
from dagplan.lazy.planner import Planner
from graphs import call
from pytato_cases import data, exchange

if len(sys.argv) == 1:
    from jobs import OPEN_MPI

    call(*OPEN_MPI, "--timeout", 300, "-n", 2, sys.executable, "-m", "mpi4py", __file__, "rank")
    sys.exit()

from mpi4py import MPI  # noqa: E402

comm = MPI.COMM_WORLD
rank, peer = comm.rank, 1 - comm.rank
# A rank that evaluates a message alone fails by this timeout.
planner = Planner({"threads": 1, "stall_timeout": 60}, comm)
planner.offer()


def wrapped(array):
    snapshot = data(np.zeros(array.shape))
    vars(snapshot)["data"] = array.copy()
    return snapshot


def swap(array, tag="halo"):
    """Sends `array`, and returns what the peer has sent."""
    return from_pytato([exchange(wrapped(array), peer, peer, tag)])[0]


def constant(value):
    return asarray(np.full(2, float(value)))


# The order in which the graph meets the messages differs between the ranks, and does not matter.
received = [swap(constant(10 * k + rank)) for k in range(3)]
planner.evaluate(received[:: 1 if rank else -1])
assert [float(each[0]) for each in received] == [peer, 10 + peer, 20 + peer]

# A message may depend on an earlier one, and a later one may run first.
there_and_back, later = swap(swap(constant(rank)) + 10), swap(constant(rank + 5))
assert later.tolist() == [peer + 5] * 2 and there_and_back.tolist() == [rank + 10] * 2

# What was received is kept, so one rank alone can use it again. So can a compiled function.
halo = swap(constant(rank + 1))
doubled, tripled = 2 * halo, 3 * halo
del halo
assert doubled.tolist() == [2 * (peer + 1)] * 2
assert not _array.Graph([tripled], False).messages()
if rank == 0:
    assert tripled.tolist() == [6, 6]
halo, argument = swap(constant(rank + 1)), swap(constant(rank + 3))
scale = dagplan.jit(lambda factor: factor * halo)
for _ in range(2 + rank):
    assert scale(argument).tolist() == [(peer + 1) * (peer + 3)] * 2

# A tag may hold an array, or an argument of a compiled function.
numbers = [0, 1][:: 1 if rank else -1]
by_number = {k: swap(constant(10 * k + rank), ("halo", wrapped(asarray(k)))) for k in numbers}
planner.evaluate([by_number[0], by_number[1]])
assert [float(by_number[k][0]) for k in (0, 1)] == [peer, 10 + peer]
numbered = dagplan.jit(lambda array, k: swap(array, ("halo", wrapped(k))))
numbered.planner = planner
assert numbered(constant(rank), asarray(7)).tolist() == [peer] * 2

# Only rank 0 has a graph deep enough to be evaluated unasked, which its message must prevent.
state = swap(constant(rank))
with plans_made(0):
    for _ in range(2500 if rank == 0 else 0):
        state = state + 1.0
comm.barrier()
assert state.tolist() == [2501 if rank == 0 else 0] * 2

# Without a message, the same loop is evaluated unasked.
for _ in range(2500):
    state = state + 1.0
assert _array.depth(state) < 2500
