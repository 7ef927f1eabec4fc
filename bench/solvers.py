"""Sets up grudge and mirgecom solvers for any array context. Each takes a forward Euler step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from arraycontext import rec_map_array_container
from meshmode.mesh import BTAG_ALL, TensorProductElementGroup
from meshmode.mesh.generation import generate_regular_rect_mesh
from pytools import obj_array


class Solver(NamedTuple):
    step: Callable[[Any, Any, Any], Any]
    """Takes the time, `dt` and a state, and returns the next state."""
    state: Any
    dt: float
    dcoll: Any


def cube(cells: int, group: Any = None) -> Any:
    return generate_regular_rect_mesh(
        a=(-0.5,) * 3, b=(0.5,) * 3, nelements_per_axis=(cells,) * 3, group_cls=group
    )


def bump(actx: Any, dcoll: Any) -> Any:
    """Returns a smooth field whose value and slope vanish at the walls, so it suits any wall."""
    x, y, z = (actx.np.cos(np.pi * axis) for axis in actx.thaw(dcoll.nodes()))
    return (x * y * z) ** 2


def flow(actx: Any, dcoll: Any) -> dict[str, Any]:
    u = bump(actx, dcoll)
    momentum = obj_array.new_1d([0.1 * u, 0.2 * u, 0.3 * u])
    return {"mass": 1 + 0.1 * u, "energy": 2.5 + 0.5 * u, "momentum": momentum}


def scaled(factor: Any, fields: Any) -> Any:
    return rec_map_array_container(lambda array: factor * array, fields)


def wave(actx: Any, cells: int) -> Solver:
    from grudge.discretization import make_discretization_collection
    from grudge.models.wave import WeakWaveOperator

    dcoll = make_discretization_collection(actx, cube(cells), order=3)
    operator = WeakWaveOperator(dcoll, 1.0, dirichlet_tag=BTAG_ALL, flux_type="upwind")
    u = bump(actx, dcoll)
    state = obj_array.new_1d([u, 0.1 * u, 0.2 * u, 0.3 * u])

    def advance(t: Any, dt: Any, w: Any) -> Any:
        return w + scaled(dt, operator.operator(t, w))

    return Solver(advance, state, 0.002 / cells, dcoll)


def euler(actx: Any, cells: int, hexahedra: bool) -> Solver:
    from grudge.discretization import make_discretization_collection
    from grudge.models.euler import ConservedEulerField, EulerOperator, InviscidWallBC

    mesh = cube(cells, TensorProductElementGroup if hexahedra else None)
    dcoll = make_discretization_collection(actx, mesh, order=3)
    operator = EulerOperator(dcoll, {BTAG_ALL: InviscidWallBC()})

    def advance(t: Any, dt: Any, q: Any) -> Any:
        return q + scaled(dt, operator.operator(actx, t, q))

    return Solver(advance, ConservedEulerField(**flow(actx, dcoll)), 0.002 / cells, dcoll)


def navier_stokes(actx: Any, cells: int) -> Solver:
    from mirgecom.boundary import AdiabaticNoslipWallBoundary
    from mirgecom.discretization import create_discretization_collection
    from mirgecom.eos import IdealSingleGas
    from mirgecom.fluid import make_conserved
    from mirgecom.gas_model import GasModel, make_fluid_state
    from mirgecom.navierstokes import ns_operator
    from mirgecom.transport import SimpleTransport

    dcoll = create_discretization_collection(actx, cube(cells), order=2)
    transport = SimpleTransport(viscosity=1e-3, thermal_conductivity=2e-3)
    gas = GasModel(eos=IdealSingleGas(gamma=1.4, gas_const=1.0), transport=transport)
    boundaries = {BTAG_ALL: AdiabaticNoslipWallBoundary()}

    def advance(t: Any, dt: Any, cv: Any) -> Any:
        rates = ns_operator(dcoll, gas, make_fluid_state(cv, gas), boundaries, time=t)
        return cv + scaled(dt, rates)

    return Solver(advance, make_conserved(3, **flow(actx, dcoll)), 0.002 / cells, dcoll)
