"""Sets up a grudge and a mirgecom solver for any array context. Each takes a forward Euler step."""

from collections.abc import Callable
from typing import Any

import numpy as np
from arraycontext import rec_map_array_container
from meshmode.mesh import BTAG_ALL
from meshmode.mesh.generation import generate_regular_rect_mesh

Solver = tuple[Callable[[Any, Any, Any], Any], Any, float]
"""The step `(t, dt, state) -> state`, the first state, and a stable `dt`."""


def cube(cells: int) -> Any:
    return generate_regular_rect_mesh(a=(-0.5,) * 3, b=(0.5,) * 3, nelements_per_axis=(cells,) * 3)


def bump(actx: Any, dcoll: Any) -> Any:
    nodes = actx.thaw(dcoll.nodes())
    return actx.np.exp(-20 * np.dot(nodes, nodes))


def scaled(factor: Any, fields: Any) -> Any:
    return rec_map_array_container(lambda array: factor * array, fields)


def wave(actx: Any, cells: int) -> Solver:
    from grudge.discretization import make_discretization_collection
    from grudge.models.wave import WeakWaveOperator
    from pytools.obj_array import flat_obj_array

    dcoll = make_discretization_collection(actx, cube(cells), order=3)
    operator = WeakWaveOperator(dcoll, 1.0, dirichlet_tag=BTAG_ALL, flux_type="upwind")
    u = bump(actx, dcoll)
    state = flat_obj_array(u, 0.1 * u, 0.2 * u, 0.3 * u)
    return lambda t, dt, w: w + scaled(dt, operator.operator(t, w)), state, 0.002 / cells


def navier_stokes(actx: Any, cells: int) -> Solver:
    from mirgecom.boundary import AdiabaticNoslipWallBoundary
    from mirgecom.discretization import create_discretization_collection
    from mirgecom.eos import IdealSingleGas
    from mirgecom.fluid import make_conserved
    from mirgecom.gas_model import GasModel, make_fluid_state
    from mirgecom.navierstokes import ns_operator
    from mirgecom.transport import SimpleTransport
    from pytools.obj_array import flat_obj_array

    dcoll = create_discretization_collection(actx, cube(cells), order=2)
    transport = SimpleTransport(viscosity=1e-3, thermal_conductivity=2e-3)
    gas = GasModel(eos=IdealSingleGas(gamma=1.4, gas_const=1.0), transport=transport)
    boundaries = {BTAG_ALL: AdiabaticNoslipWallBoundary()}

    def advance(t: Any, dt: Any, cv: Any) -> Any:
        rates = ns_operator(dcoll, gas, make_fluid_state(cv, gas), boundaries, time=t)
        return cv + scaled(dt, rates)

    u = bump(actx, dcoll)
    momentum = flat_obj_array(0.1 * u, 0.2 * u, 0.3 * u)
    state = make_conserved(3, mass=1 + 0.1 * u, energy=2.5 + 0.2 * u, momentum=momentum)
    return advance, state, 0.002 / cells
