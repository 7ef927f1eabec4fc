"""Spends known times in Python, in tracing and in waiting, and most kernel time on one line."""

import sys
import time

import dagplan
import dagplan.array as xp
import numpy as np
from mpi4py import MPI


def chemistry(u):
    for _ in range(6):
        u = np.exp(-np.tanh(u))  # <b>HOT</b></script>
    return u


def flux(u):
    return 0.5 * u


@dagplan.jit
def rhs(u):
    time.sleep(0.25)
    return flux(u) + chemistry(u)


def first_monitor(u):
    return np.sum(np.sin(u))


def second_monitor(u):
    return np.sum(np.sin(u))


time.sleep(0.4)
u = xp.asarray(np.linspace(0, 1, 100_000))
for _ in range(10):
    u = rhs(u)
    # These two share a plan, which must not make one take the other's time.
    float(first_monitor(u))
    float(second_monitor(u))
rhs(np.zeros(3))
MPI.COMM_WORLD.Barrier()
if MPI.COMM_WORLD.rank == 1:
    time.sleep(1.5)
MPI.COMM_WORLD.bcast(None, root=MPI.COMM_WORLD.size - 1)
if "finalize" in sys.argv:
    MPI.Finalize()
