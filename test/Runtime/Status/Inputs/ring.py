"""api.py runs this under mpiexec: each process must survive rank 2's failure and learn of it."""

import sys
from pathlib import Path

import dagplan
import numpy as np
from faulty import FAULTS
from mpi4py import MPI

comm, folder = MPI.COMM_WORLD, Path(sys.argv[1])


def run(name, fault, **options):
    f = dagplan.load(folder / "plan", comm=comm, threads=1, **options)
    inputs = {"u": np.full(2, comm.rank / 2), "fault": FAULTS.index(fault) * (comm.rank == 2)}
    if name == "missing" and comm.rank == 2:
        del inputs["u"]
    try:
        return f.run(inputs, steps=9, status_dir=folder / name)
    except dagplan.Error as error:
        return error


assert run("none", "none").outputs["halo"] == (comm.rank - 1) % 4 / 2
assert "out of range" in str(run("error", "error"))
assert "'u'" in str(run("missing", "none"))
late = str(run("late", "late", stall_timeout=1))
assert "rank 2: timed_out after 1 s at step 5 in kernel flux" in late, late
