"""Runs the halo example on two ranks, and compares it with what the commands wrote."""

import sys

import dagplan
import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
assert world.size == 2
assert MPI.get_vendor()[0] == {"mpich": "MPICH", "openmpi": "Open MPI"}[sys.argv[1]]
function = dagplan.plan(f"examples/halo/graph/rank{world.rank}.json", comm=world)
found = function.run({}, steps=500).outputs["temperature_next"]
np.testing.assert_array_equal(found, np.load(f"halves/rank{world.rank}.npz")["temperature_next"])
whole = np.load("whole.npz")["temperature_next"]
np.testing.assert_allclose(np.concatenate(world.allgather(found)), whole)

# The plugin throws this error, and the runtime's library catches it.
try:
    dagplan.load("halo", comm=MPI.COMM_SELF.Create_intercomm(0, world, 1 - world.rank))
except dagplan.Error as error:
    assert "joins two groups" in str(error), error
else:
    raise AssertionError("a communicator of two groups was accepted")
