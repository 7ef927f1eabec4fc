# REQUIRES: python-package, mirgecom
# RUN: rm -rf %t && mkdir %t && cd %t && python3 %s
"""A context on two ranks publishes mirgecom's steps, explains its plans, and keeps a replay."""

import json
import sys
from dataclasses import dataclass

import dagplan
import numpy as np
from faulty import values
from graphs import call
from jobs import OPEN_MPI

if len(sys.argv) == 1:
    done = call(*OPEN_MPI, "--timeout", 300, "-n", 2, sys.executable, "-m", "mpi4py", __file__, 1)
    assert "rhs was planned 2 times: gas.gamma changed from 1.4 to 2.0" in done.stderr, done.stderr
    assert "a plan made at" not in done.stderr, done.stderr
    status = json.loads(call("dagplan", "status", "status", "--json").stdout)
    assert values(status["states"]) == [{"state": "stopped", "step": 43}] * 2, status
    replay = "kept/replay/0-rhs-rank0"
    call("dagplan", "run", f"{replay}/graph", "--inputs", f"{replay}/inputs", "--outputs", "out")
    for rank in 0, 1:
        assert (np.load(f"out/rank{rank}.npz")["0"] == 1.4 * (2 - rank)).all()
    sys.exit()

from arraycontext import dataclass_array_container
from meshmode.dof_array import DOFArray
from mirgecom.steppers import advance_state
from mpi4py import MPI
from pytato_cases import exchange


@dataclass_array_container
@dataclass(frozen=True)
class Gas:
    mass: DOFArray
    gamma: float


def rhs(gas):
    return gas.gamma * exchange(gas.mass[0], 1 - rank, 1 - rank, ("halo", 1), shape=(2, 2))


rank = MPI.COMM_WORLD.rank
options = {"status_dir": "status", "profile": "run.html", "keep": "kept"}
actx = dagplan.MPIDagplanArrayContext(MPI.COMM_WORLD, **options)
mass = DOFArray(actx, (actx.from_numpy(np.full((2, 2), rank + 1.0)),))
compiled = actx.compile(rhs)
compiled(Gas(mass, 1.4))
compiled(Gas(mass, 2.0))
advance_state(lambda t, u: u, lambda state, **_: state, mass, t_final=3, dt=1, istep=40)
