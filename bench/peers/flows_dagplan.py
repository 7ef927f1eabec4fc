"""The flow cases as grudge and mirgecom solvers on dagplan's array context."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagplan
import numpy as np
import solvers
from meshmode.mesh import BTAG_ALL

from . import THREADS, Array, Variant, flows, timed


def export_mesh(mesh: Any, path: Path) -> None:
    (group,), (adjacency,) = mesh.groups, mesh.facial_adjacency_groups
    (wall,) = (part for part in adjacency if getattr(part, "boundary_tag", None) is BTAG_ALL)
    elements = group.vertex_indices
    corners = np.array(group.face_vertex_indices())[wall.element_faces]
    walls = np.take_along_axis(elements[wall.elements], corners, 1)
    if elements.shape[1] == 8:
        # Gmsh goes around a square, whereas meshmode goes row by row.
        walls, elements = walls[:, [0, 1, 3, 2]], elements[:, [0, 1, 3, 2, 4, 5, 7, 6]]
    flows.write_gmsh(path, mesh.vertices.T, walls, elements)


def variants(case: str, folder: Path) -> Iterator[Variant]:
    actx = dagplan.DagplanArrayContext(threads=THREADS)
    if case == "navier-stokes-tet":
        solver = solvers.navier_stokes(actx, cells=12)
    elif case == "euler-tet":
        solver = solvers.euler(actx, cells=12, hexahedra=False)
    else:
        solver = solvers.euler(actx, cells=15, hexahedra=True)
    compiled, state = actx.compile(solver.step), actx.freeze_thaw(solver.state)

    def step() -> None:
        nonlocal state
        state = compiled(0.0, solver.dt, state)

    nodes = np.array([actx.to_numpy(axis[0]) for axis in solver.dcoll.nodes()])
    order = flows.common_order(nodes)

    def fields() -> Array:
        values = [actx.to_numpy(q[0]) for q in (state.mass, *state.momentum, state.energy)]
        return np.take_along_axis(np.array(values), order, 2)

    start = fields()
    np.savez(folder / flows.START, state=start, dt=solver.dt)
    export_mesh(solver.dcoll.discr_from_dd("vol").mesh, folder / flows.MESH)
    # A step changes the state very little, so it is the change that must agree.
    yield Variant("the defaults", timed(step), lambda: fields() - start)
