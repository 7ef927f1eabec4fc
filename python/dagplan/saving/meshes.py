"""Gives the elements of meshmode's meshes global numbers, which need no global mesh."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Volume(NamedTuple):
    """A mesh, and the nodes per element of each group in its known discretizations."""

    mesh: Any
    nodes: frozenset[tuple[int, ...]] = frozenset()

    def fits(self, shape: tuple[int, ...], group: int, groups: int) -> bool:
        """Tells whether an array of a `DOFArray` can be on this mesh.

        The nodes tell it from one on the boundary, which may have as many rows by chance.
        """
        if len(self.mesh.groups) != groups or shape[:1] != (self.mesh.groups[group].nelements,):
            return False
        widths = {(each[group],) for each in self.nodes}
        return not widths or shape[1:2] in {(), (1,), *widths}


class Guess(NamedTuple):
    """As `rows`, this leaves a field that fits no single one of the volumes to its own rank."""

    volumes: list[Volume]


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """This is the finalizer of SplitMix64, in which each bit affects all others."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def element_rows(mesh: Any) -> list[NDArray[np.int64]]:
    """Returns the global rows of each element group of one rank's mesh.

    An element's number is a 63-bit hash of its vertices' coordinates, which partitioning copies.
    Stored checkpoints hold these numbers, so the hash must never change.
    """
    rows = []
    for group in mesh.groups:
        has_vertices = mesh.vertices is not None and group.vertex_indices is not None
        points = mesh.vertices[:, group.vertex_indices] if has_vertices else group.nodes
        # Adding zero turns -0.0 into 0.0.
        bits = (np.asarray(points, np.float64) + 0.0).view(np.uint64)
        numbers = np.zeros(group.nelements, np.uint64)
        for axis in bits:
            for coordinates in axis.T:
                numbers = _mixed((numbers + np.uint64(0x9E3779B97F4A7C15)) ^ coordinates)
        rows.append((numbers >> np.uint64(1)).astype(np.int64))
    return rows


def _volume_of(discretization: Any) -> Volume:
    nodes = tuple(group.nunit_dofs for group in discretization.groups)
    return Volume(discretization.mesh, frozenset([nodes]))


def volumes_in(value: Any) -> list[Volume] | None:
    """Returns those of a mesh, a discretization or grudge's collection of them, or else None."""
    if isinstance(value, Guess):
        return value.volumes
    if hasattr(value, "_volume_discrs"):
        return list(map(_volume_of, value._volume_discrs.values()))
    if not hasattr(value, "groups"):
        return None
    return [_volume_of(value) if hasattr(value, "mesh") else Volume(value)]
