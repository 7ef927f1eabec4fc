"""Gives the elements of meshmode's meshes global numbers, which need no global mesh."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Volumes(NamedTuple):
    """Several meshes, of which each `DOFArray` lives on the one with as many elements."""

    meshes: list[Any]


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


def meshes_in(value: Any) -> list[Any] | None:
    """Returns the meshes of a mesh, a discretization or grudge's collection of them, or None."""
    if isinstance(value, Volumes):
        return value.meshes
    if hasattr(value, "_volume_discrs"):
        return [discretization.mesh for discretization in value._volume_discrs.values()]
    mesh = getattr(value, "mesh", value)
    return [mesh] if hasattr(mesh, "groups") and hasattr(mesh, "vertices") else None
