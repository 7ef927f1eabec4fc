"""Nodal discontinuous Galerkin operators, recorded one field at a time as grudge does.

Nothing is fused or precomputed here: that is the compiler's job.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from graphs import Array, Builder
from numpy.typing import NDArray

from .mesh import BoxMesh
from .simplex import Simplex

Fields = Sequence[Array]


def total(terms: Iterable[Array]) -> Array:
    return functools.reduce(operator.add, terms)


def dot(a: Fields, b: Fields) -> Array:
    return total(x * y for x, y in zip(a, b, strict=True))


class Connection:
    """Row k of the result is row `rows[k]` of the source, with its nodes picked by a pattern."""

    def __init__(self, builder: Builder, rows: NDArray[Any], nodes: NDArray[Any]) -> None:
        patterns, choices = np.unique(nodes, axis=0, return_inverse=True)
        self.builder = builder
        self.rows = builder.constant(np.maximum(rows, 0).astype("int32")).reshape(len(rows), 1)
        self.nodes = builder.constant(patterns)[builder.constant(choices.astype("int8"))]
        self.is_present = builder.constant(rows[:, None] >= 0) if rows.min() < 0 else None

    def __call__(self, source: Array) -> Array:
        picked = source[self.rows, self.nodes]
        if self.is_present is None:
            return picked
        return self.builder.elementwise("if", self.is_present, picked, 0)


class Faces:
    """Some of a mesh's faces, as the rows of an array."""

    def __init__(self, space: "Space", numbers: NDArray[Any]) -> None:
        builder, mesh = space.builder, space.mesh
        self.rows = np.full(4 * mesh.elements, -1)
        self.rows[numbers] = np.arange(len(numbers))
        nodes = space.element.face_nodes()[numbers // mesh.elements]
        same_nodes = np.tile(np.arange(nodes.shape[1]), (len(self.rows), 1))
        self.trace = Connection(builder, numbers % mesh.elements, nodes)
        self.to_all_faces = Connection(builder, self.rows, same_nodes)
        self.normal = [builder.constant(n[numbers, None]) for n in mesh.normals]


class Space:
    """Piecewise polynomials on the unit cube, as arrays of shape (elements, nodes)."""

    def __init__(self, builder: Builder, cubes: int, order: int) -> None:
        self.builder = builder
        self.element = Simplex(3, order)
        self.mesh = mesh = BoxMesh(cubes, self.element)
        # This step is stable for waves of speed 1, with a margin.
        self.stable_step = 0.25 / (cubes * (order + 1) ** 2)

        inner = np.flatnonzero(mesh.opposite >= 0)
        self.interior = Faces(self, inner)
        self.boundary = Faces(self, np.flatnonzero(mesh.opposite < 0))
        self.opposite = Connection(
            builder, self.interior.rows[mesh.opposite[inner]], mesh.opposite_nodes[inner]
        )

        mass, face_mass = self.element.mass(), Simplex(2, order).mass()
        lifts = np.zeros((len(mass), 4, len(face_mass)))
        for face, nodes in enumerate(self.element.face_nodes()):
            lifts[nodes, face] = face_mass
        self.face_mass = builder.constant(lifts)
        self.stiffness = builder.constant(self.element.derivatives().transpose(0, 2, 1) @ mass)
        self.inverse_mass = builder.constant(np.linalg.inv(mass))
        self.metric = builder.constant((mesh.inverse_metric * mesh.jacobians)[..., None])
        self.face_jacobians = builder.constant(mesh.face_jacobians[..., None])
        self.inverse_jacobians = builder.constant(1 / mesh.jacobians[:, None])

    def rates(
        self,
        fields: Fields,
        flux: Sequence[Sequence[Array | None]],
        numerical_flux: Callable[[Fields, Fields, Fields], Fields],
        ghost: Callable[[Fields, Fields], Fields],
    ) -> Fields:
        """Returns the time derivatives in the weak form of `fields_t + div(flux) = 0`.

        `flux` has three components for each field, with None for zero. `numerical_flux` takes
        the inner values, the outer ones and the normal, and `ghost` gives a boundary's outer ones.
        """
        inner = [self.interior.trace(field) for field in fields]
        across = numerical_flux(inner, list(map(self.opposite, inner)), self.interior.normal)
        wall, normal = [self.boundary.trace(field) for field in fields], self.boundary.normal
        outward = numerical_flux(wall, ghost(wall, normal), normal)
        return [self.rate(*terms) for terms in zip(flux, across, outward, strict=True)]

    def rate(self, flux: Sequence[Array | None], across: Array, outward: Array) -> Array:
        einsum = self.builder.einsum
        volume = total(
            einsum("rej,rij,ej->ei", self.metric[axis], self.stiffness, component)
            for axis, component in enumerate(flux)
            if component is not None
        )
        faces = self.interior.to_all_faces(across) + self.boundary.to_all_faces(outward)
        by_element = faces.reshape(4, self.mesh.elements, faces.shape[1])
        surface = einsum("ifj,fej,fej->ei", self.face_mass, self.face_jacobians, by_element)
        return einsum("ei,ij,ej->ei", self.inverse_jacobians, self.inverse_mass, volume - surface)
