"""A mirgecom driver that knows nothing of checkpoints, unless it is given --own."""

import argparse
import os
import signal
import threading
from functools import partial

import dagplan
import numpy as np
from grudge.dof_desc import BoundaryDomainTag
from meshmode.mesh import BTAG_ALL
from meshmode.mesh.generation import generate_regular_rect_mesh
from mirgecom.array_context import get_reasonable_array_context_class, initialize_actx
from mirgecom.boundary import AdiabaticSlipBoundary
from mirgecom.discretization import create_discretization_collection
from mirgecom.eos import IdealSingleGas
from mirgecom.euler import euler_operator
from mirgecom.gas_model import GasModel, make_fluid_state
from mirgecom.initializers import AcousticPulse, Uniform
from mirgecom.integrators import rk4_step
from mirgecom.simutil import distribute_mesh, get_sim_timestep
from mirgecom.steppers import advance_state
from mpi4py import MPI

parser = argparse.ArgumentParser()
parser.add_argument("output")
parser.add_argument("--own", action="store_true")
parser.add_argument("--signal", nargs=3, metavar=("NAME", "STEP", "DELAY"))
given = parser.parse_args()
comm = MPI.COMM_WORLD
T_FINAL = 0.5


def by_stripes(mesh, tags, ranks):
    return np.arange(mesh.nelements) // 8 % ranks


actx = initialize_actx(
    get_reasonable_array_context_class(lazy=True, distributed=True, profiling=False), comm
)
box = partial(generate_regular_rect_mesh, a=(-1, -1), b=(1, 1), nelements_per_axis=(6, 6))
mesh, _ = distribute_mesh(comm, box, by_stripes)
dcoll = create_discretization_collection(actx, mesh, order=2)
nodes = actx.thaw(dcoll.nodes())
gas = GasModel(eos=IdealSingleGas())
rest = Uniform(dim=2, rho=1.0, pressure=1.0, velocity=np.zeros(2))(x_vec=nodes, eos=gas.eos)
pulse = AcousticPulse(dim=2, amplitude=0.5, width=0.3, center=np.zeros(2))
walls = {BoundaryDomainTag(BTAG_ALL): AdiabaticSlipBoundary()}


def rhs(t, cv):
    state = make_fluid_state(cv, gas)
    return euler_operator(dcoll, state=state, gas_model=gas, boundaries=walls, time=t)


def pre_step(state, step, t, dt):
    if given.signal and step == int(given.signal[1]) and comm.rank == comm.size - 1:
        number = signal.Signals[given.signal[0]]
        threading.Timer(float(given.signal[2]), os.kill, [os.getpid(), number]).start()
    fluid = make_fluid_state(state, gas)
    return state, get_sim_timestep(dcoll, fluid, t, dt, 0.1, T_FINAL, constant_cfl=True)


arguments = {"rhs": rhs, "timestepper": rk4_step, "t_final": T_FINAL, "force_eval": True}
arguments |= {"state": pulse(x_vec=nodes, cv=rest, eos=gas.eos), "pre_step_callback": pre_step}
if given.own:
    with actx.checkpointer(rows=dcoll) as saver:
        steps, t, cv = advance_state(**saver.callbacks(**arguments))
    assert isinstance(saver, dagplan.Checkpointer) and saver.step == steps
else:
    steps, t, cv = advance_state(**arguments)

fields = [actx.to_numpy(each[0]) for each in (*nodes, cv.mass, cv.energy, *cv.momentum)]
whole = np.concatenate(comm.allgather(np.stack(fields, 1)))
centres = whole[:, :2].mean(2).round(9)
if comm.rank == 0:
    np.savez(given.output, fields=whole[np.lexsort(centres.T), 2:], steps=steps, t=t)
