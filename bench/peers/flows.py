"""What dagplan's side of a flow case hands to PyFR's: the mesh, the nodes and the first state."""

from pathlib import Path

import numpy as np

from . import Array

MESH, START = "mesh.msh", "start.npz"
WALL, FLUID = 1, 2


def write_gmsh(path: Path, vertices: Array, walls: Array, elements: Array) -> None:
    """Writes version 2.2 of Gmsh's format. The corners must be in Gmsh's order."""
    wall_type, element_type = (3, 5) if elements.shape[1] == 8 else (2, 4)
    cells = [[wall_type, 2, WALL, WALL, *row] for row in (walls + 1).tolist()]
    cells += [[element_type, 2, FLUID, FLUID, *row] for row in (elements + 1).tolist()]
    sections = {
        "MeshFormat": ["2.2 0 8"],
        "PhysicalNames": ["2", f'2 {WALL} "wall"', f'3 {FLUID} "fluid"'],
    }
    for name, rows in ("Nodes", vertices.tolist()), ("Elements", cells):
        lines = [" ".join(map(str, [number, *row])) for number, row in enumerate(rows, 1)]
        sections[name] = [str(len(rows)), *lines]
    with path.open("w") as file:
        for name, lines in sections.items():
            print(f"${name}", *lines, f"$End{name}", sep="\n", file=file)


def common_order(nodes: Array) -> Array:
    """Sorts each element's nodes along a skew line, as the two codes number them differently.

    The axes of `nodes` are the coordinate, the element and the node. The result is for
    `take_along_axis` with any array of fields that has such axes.
    """
    return np.argsort(np.tensordot([1, np.pi, np.pi**3], nodes, 1))[None]
