"""The flow cases in PyFR, on the mesh and from the state of dagplan's side.

Each case runs once with the scheme of dagplan's side, and once with the one that is usual in PyFR.
The second agrees with dagplan only up to the error of the discretization. Even the first differs a
little, in details such as the wave speed of its Rusanov flux.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mpi4py
import numpy as np

from . import Array, Variant, flows, timed


class Scheme(NamedTuple):
    setting: str
    points: tuple[str, str]
    """Names the points in an element, and those on a face."""
    tolerance: float
    ldg_beta: float = 0


ON_NODES = {"tet": ("alpha-opt",) * 2, "hex": ("gauss-legendre-lobatto",) * 2}
SCHEMES = {
    "euler-tet": [
        Scheme("the same scheme", ON_NODES["tet"], 2e-4),
        Scheme("quadrature points", ("shunn-ham", "williams-shunn"), 3e-2),
    ],
    "navier-stokes-tet": [
        Scheme("the same scheme", ON_NODES["tet"], 3e-3),
        Scheme("one-sided viscous fluxes", ON_NODES["tet"], 5e-2, ldg_beta=0.5),
    ],
    "euler-hex": [
        Scheme("the same scheme", ON_NODES["hex"], 2e-5),
        Scheme("quadrature points", ("gauss-legendre",) * 2, 3e-3),
    ],
}


def configuration(system: str, element: str, scheme: Scheme, dt: float) -> str:
    """Returns PyFR's input file, with the constants of bench/solvers.py."""
    viscous = system == "navier-stokes"
    sections: dict[str, dict[str, object]] = {
        "backend": {"precision": "double"},
        "backend-openmp": {
            "cc": os.environ.get("PYFR_CC", "gcc"),
            "cflags": "-mprefer-vector-width=512",
        },
        "constants": {"gamma": 1.4, "mu": 1e-3, "Pr": 1.75},
        "solver": {"system": system, "order": 2 if viscous else 3},
        "solver-time-integrator": {"scheme": "euler", "controller": "none", "tend": 1, "dt": dt},
        "solver-interfaces": {
            "riemann-solver": "rusanov",
            "ldg-beta": scheme.ldg_beta,
            "ldg-tau": 0,
        },
        f"solver-elements-{element}": {"soln-pts": scheme.points[0]},
        f"solver-interfaces-{'tri' if element == 'tet' else 'quad'}": {
            "flux-pts": scheme.points[1]
        },
        "soln-bcs-wall": {"type": "no-slp-adia-wall" if viscous else "slp-adia-wall"},
        # PyFR demands a first state here, which dagplan's then replaces.
        "soln-ics": dict.fromkeys(("rho", "u", "v", "w", "p"), 1),
    }
    return "".join(
        f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in entries.items())
        for name, entries in sections.items()
    )


def make_variant(case: str, scheme: Scheme, mesh: Path, start: Array, dt: float) -> Variant:
    from pyfr.backends import get_backend
    from pyfr.inifile import Inifile
    from pyfr.quadrules import get_quadrule
    from pyfr.readers.native import NativeReader
    from pyfr.shapes import HexShape, TetShape
    from pyfr.solvers import get_solver

    system, _, element = case.rpartition("-")
    ini = Inifile(configuration(system, element, scheme, dt))
    solver = get_solver(get_backend("openmp", ini), NativeReader(mesh).mesh, None, ini)

    # PyFR's arrays have the axes point, field and element. Its points need not be dagplan's nodes.
    shape = {"tet": TetShape, "hex": HexShape}[element](None, ini)
    nodes = get_quadrule(element, ON_NODES[element][0], shape.nupts).pts
    to_nodes = shape.ubasis.nodal_basis_at(nodes)

    def at_nodes(values: Array) -> Array:
        return np.moveaxis(np.tensordot(to_nodes, values, 1), 0, 2)

    order = flows.common_order(at_nodes(solver.system.ele_ploc_upts[0]))
    state = solver.system.ele_banks[0][0]
    unsorted = np.take_along_axis(start, np.argsort(order), 2)
    state.set(np.tensordot(np.linalg.inv(to_nodes), unsorted, (1, 2)))

    def change() -> Array:
        difference: Array = np.take_along_axis(at_nodes(state.get()), order, 2) - start
        return difference

    return Variant(scheme.setting, timed(lambda: solver.step(0.0, dt)), change, scheme.tolerance)


def variants(case: str, folder: Path) -> Iterator[Variant]:
    mpi4py.rc.initialize = False
    from pyfr.mpiutil import init_mpi
    from pyfr.progress import NullProgressSequence
    from pyfr.readers.gmsh import GmshReader

    init_mpi()
    mesh = folder / "mesh.pyfrm"
    with (folder / flows.MESH).open() as file:
        GmshReader(file, NullProgressSequence()).write(mesh, lintol=1e-5)
    start = np.load(folder / flows.START)
    for scheme in SCHEMES[case]:
        yield make_variant(case, scheme, mesh, start["state"], float(start["dt"]))
