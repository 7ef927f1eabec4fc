# REQUIRES: python-package, lazy-grudge
# RUN: rm -rf %t && env DAGPLAN_CACHE=%t STAND_IN_LEAKS_AT_EXIT=0 python3 %s
"""A time loop of grudge stays on the stand-in's GPUs, on one rank and on four."""

import subprocess
import sys
from pathlib import Path

if len(sys.argv) == 1:
    from jobs import OPEN_MPI

    for launcher in [], [*OPEN_MPI, "-n", "4"]:
        command = [*launcher, sys.executable, "-m", "mpi4py", __file__, "rank"]
        subprocess.run(command, timeout=300, check=True)
    sys.exit()

sys.path.append(str(Path(__file__).parents[1] / "Array" / "Cuda" / "Inputs"))
# The stand-in has a module `driver`, and a solver on the path may have one too.
sys.path.insert(0, str(Path(__file__).parents[1] / "CudaStandIn" / "Inputs"))

import pickle

import dagplan
import numpy as np
from grudge import op
from grudge.discretization import make_discretization_collection
from grudge.models.wave import WeakWaveOperator
from meshmode.mesh import BTAG_ALL, BTAG_NONE
from meshmode.mesh.generation import generate_regular_rect_mesh
from meshmode.mesh.processing import partition_mesh
from mpi4py import MPI
from traffic import calls

comm = MPI.COMM_WORLD
mesh = generate_regular_rect_mesh(a=(0, 0), b=(1, 1), nelements_per_axis=(4, 4))
if comm.size > 1:
    parts = dict(enumerate(np.array_split(np.arange(mesh.nelements), comm.size)))
    mesh = partition_mesh(mesh, parts)[comm.rank]


def solve(**options):
    """Returns the printed numbers, the last field, and the driver's calls at first and later."""
    with calls() as first:
        actx = dagplan.MPIDagplanArrayContext(comm, **options)
        dcoll = make_discretization_collection(actx, mesh, order=2)
        x, y = actx.thaw(dcoll.nodes())
        wave = WeakWaveOperator(
            dcoll,
            1.0,
            dirichlet_tag=BTAG_ALL,
            neumann_tag=BTAG_NONE,
            radiation_tag=BTAG_NONE,
            flux_type="upwind",
            comm_tag="wave",
        )
        rhs = actx.compile(wave.operator)
        state = np.empty(3, object)
        state[0], state[1], state[2] = actx.np.sin(3 * x) * y, 0 * x, 0 * x
        printed = []

        def step(state, t, dt=0.01):
            middle = state + 0.5 * dt * rhs(t, state)
            state = actx.thaw(actx.freeze(state + dt * rhs(t + 0.5 * dt, middle)))
            printed.append(float(op.norm(dcoll, state[0], 2)))
            printed.append(actx.to_numpy(op.nodal_max(dcoll, "vol", state[1])))
            return state

        state = step(step(actx.freeze_thaw(state), 0.0), 0.01)
    with calls() as later:
        for k in range(2, 5):
            state = step(state, 0.01 * k)
    frozen = actx.freeze(state[0])[0]
    field = actx.to_numpy(frozen)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(frozen)).data, field)
    np.testing.assert_array_equal(frozen[1:].reshape(-1).get(), field[1:].ravel())
    if comm.size == 1 and options:
        from foreign import Producer

        assert actx.to_numpy(actx.compile(lambda a: 2 * a)(Producer(np.ones(1)))) == [2]
    return printed, field, first, later


expected, expected_field, _, _ = solve()
printed, field, first, later = solve(target="cuda")
np.testing.assert_allclose(printed, expected, rtol=1e-12)
np.testing.assert_allclose(field, expected_field, atol=1e-13)
assert first.gpus() == later.gpus() == {comm.rank}
assert later.allocations() == later["cuStreamBeginCapture"] == 0, later
# Each step prints two scalars, and grudge may fetch a third to sum the norm over the ranks. The
# copies to pinned memory are those of messages, which hold faces and not the volume.
down = [line for line in later.elements() if line.endswith("from device to pageable")]
assert set(down) == {"run copy of 8 bytes from device to pageable"} and len(down) <= 9, later
crossing = later.uploads() + later.downloads()
assert max(crossing) == 8 if comm.size == 1 else max(crossing) < field.nbytes, later
