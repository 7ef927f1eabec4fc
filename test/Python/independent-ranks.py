# RUN: env SLURM_STEP_NUM_TASKS=4 MPI4PY_MPIABI=openmpi python3 %s
# REQUIRES: python-package
"""A task whose MPI finds no others may work alone, but only if the program says so."""

from pathlib import Path

import dagplan
from mpi4py import MPI

graph = Path(__file__).parents[2] / "examples/heat/graph"
assert "total_heat" in dagplan.plan(graph, comm=MPI.COMM_SELF).run({}, steps=1).outputs
try:
    dagplan.plan(graph, comm=MPI.COMM_WORLD)
except dagplan.Error as error:
    assert "finds no others" in str(error), error
else:
    raise AssertionError("a world of one process was accepted")
