# REQUIRES: python-package, mirgecom
# RUN: python3 %s
"""mirgecom advances a pressure pulse on dagplan's context as it does on NumPy's."""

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
from mirgecom.steppers import advance_state
from mpi4py import MPI


def advance(**kind):
    """Returns the context, and the energy before and after three steps."""
    actx_class = get_reasonable_array_context_class(distributed=True, profiling=False, **kind)
    actx = initialize_actx(actx_class, MPI.COMM_WORLD)
    mesh = generate_regular_rect_mesh(a=(-1, -1), b=(1, 1), nelements_per_axis=(4, 4))
    dcoll = create_discretization_collection(actx, mesh, order=2)
    nodes = actx.thaw(dcoll.nodes())
    gas = GasModel(eos=IdealSingleGas())
    rest = Uniform(dim=2, rho=1.0, pressure=1.0, velocity=np.zeros(2))(x_vec=nodes, eos=gas.eos)
    pulse = AcousticPulse(dim=2, amplitude=0.5, width=0.3, center=np.zeros(2))
    first = pulse(x_vec=nodes, cv=rest, eos=gas.eos)
    walls = {BoundaryDomainTag(BTAG_ALL): AdiabaticSlipBoundary()}

    def rhs(t, cv):
        state = make_fluid_state(cv, gas)
        return euler_operator(dcoll, state=state, gas_model=gas, boundaries=walls, time=t)

    steps, _, last = advance_state(rhs, rk4_step, first, t=0.0, dt=2**-7, t_final=3 * 2**-7)
    assert steps == 3
    return actx, *(actx.to_numpy(cv.energy[0]) for cv in (first, last))


_, start, expected = advance(lazy=False, numpy=True)
dagplan.install()
actx, _, found = advance(lazy=True)
assert isinstance(actx, dagplan.DagplanArrayContext)
assert np.abs(expected - start).max() > 1e-3
np.testing.assert_allclose(found, expected, rtol=1e-12)
